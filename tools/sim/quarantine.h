/* Keeps the addresses of the latest freed allocations vacant. Otherwise the host or the engine soon
 * maps its own memory there, and a kernel that uses the old pointer overwrites that in silence.
 * Hold the lock. */
#pragma once

#include <stddef.h>

/* An allocation that has been freed. */
struct freed {
    const void *address;
    size_t size;
    const void *stack; /* of its free, as notice_free gave it */
};

/* In place of munmap: the memory goes at once, and the addresses later. */
void quarantine_add(void *mapping, size_t size, struct freed freed);

/* The one whose mapping overlaps this range, or NULL. */
const struct freed *quarantine_find(const void *address, size_t size);
