/* The latest calls that ended something, so that a later use of it can be explained. */
#pragma once

#include "common/ledger/extent.h"

/* Starts zeroed. The oldest is written over. */
struct endings {
    size_t count;
    struct ending {
        uint64_t seq;
        uintptr_t name; /* an address or a handle */
        size_t size;
    } ring[256];
};

void endings_note(struct endings *endings, uint64_t seq, uintptr_t name, size_t size);

/* The latest that has this name, or whose range holds this address; `seq` is 0 if there is none. */
struct extent endings_named(const struct endings *endings, uintptr_t name);
struct extent endings_holding(const struct endings *endings, uintptr_t address);
