/* What lies at an address of this process. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* For whole pages that were given back to the kernel: whether something has been put there since.
 * It takes two system calls where nothing has, and is no cancellation point. */
bool addresses_are_taken(uintptr_t start, uintptr_t end);
