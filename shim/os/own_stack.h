/* The stack that a thread was born with. Unlike a fiber's it lasts as long as the thread, so a
 * proof that a page of it can be read is worth keeping. */
#pragma once

#include <stdint.h>

/* The address at which the calling thread's own stack ends, if `stack_pointer` lies in it. Else,
 * and where that cannot be told, 0. */
uintptr_t own_stack_end(uintptr_t stack_pointer);
