/* Things that are kept for ever, found by a hash of what they stand for. Their memory comes from
 * the kernel and their table is only ever added to, so none of this takes a lock. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

/* The first member of each thing. */
struct lasting {
    struct lasting *next;
    uint64_t hash;
};

/* Zeroed, and never given back. NULL if the kernel has none. It keeps errno. */
void *lasting_allocate(size_t size);

/* NULL if nothing has this hash. */
void *lasting_find(uint64_t hash);

/* Returns `item`; or its equal, if another thread has just added one. */
void *lasting_add(struct lasting *item);

/* The one copy of this text, which holds no NUL; "" if there is no memory. */
const char *lasting_string(const char *chars, size_t length);
