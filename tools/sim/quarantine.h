/* Keeps the addresses of the latest freed allocations vacant. Otherwise the host or the engine soon
 * maps its own memory there, and a kernel that uses the old pointer overwrites that in silence.
 * Hold the lock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* In place of munmap: the memory goes at once, and the addresses later. */
void quarantine_add(void *mapping, size_t size);

bool quarantine_overlaps(const void *address, size_t size);
