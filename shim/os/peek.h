/* Reads memory that belongs to the host, in the quickest way that is safe for it. None of this is a
 * cancellation point, but it may change errno. */
#pragma once

#include "os/readable.h"

#include <string.h>

enum peek_way {
    PEEK_DIRECTLY,    /* it is known to be there, and to stay */
    PEEK_AFTER_PROOF, /* it stays, if it is there */
    PEEK_BY_KERNEL    /* another thread may unmap it at any moment */
};

struct peek {
    enum peek_way way;
    bool has_failed;
    long thread;            /* the caller's id */
    struct readable window; /* what is proven, or what `bytes` hold */
    unsigned char bytes[256];
};

void peek_begin(struct peek *peek, enum peek_way way);

uint64_t peek_with_care(struct peek *peek, uintptr_t address, size_t size);

/* A number of up to eight bytes; 0 once any read has failed. */
UNCHECKED static inline uint64_t peek_number(struct peek *peek, uintptr_t address, size_t size)
{
    if (peek->way != PEEK_DIRECTLY)
        return peek_with_care(peek, address, size);
    uint64_t value = 0;
    memcpy(&value, (const void *)address, size);
    return value;
}

static inline uintptr_t peek_word(struct peek *peek, uintptr_t address)
{
    return peek_number(peek, address, sizeof(uintptr_t));
}

/* Folds these bytes into `hash`. */
uint64_t peek_hash(struct peek *peek, uint64_t hash, uintptr_t address, size_t size);
