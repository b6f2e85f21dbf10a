/* Tells the engine's code and threads from the host's. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool engine_code_holds(uintptr_t address);

/* Marks the calling thread as one of the host's, although it enters the engine. */
void engine_code_note_visitor(void);

/* Whether the calling thread, with this stack pointer, is at work for the engine. For a handler of
 * a fault: it allocates nothing. */
bool engine_code_owns_thread(uintptr_t stack_pointer);
