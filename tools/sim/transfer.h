/* Copies and fills, made by the host. One that touches unmapped memory, or writes to a read-only
 * map, stops there and loses the device. Hold the lock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* How far apart the rows of a box lie, and its slices. */
struct pitches {
    size_t row, slice;
};

/* A box of bytes, which is one row for a plain copy. The source of a fill is its pattern. */
struct transfer {
    char *target;
    const char *source;
    size_t width, height, depth;
    struct pitches target_pitches, source_pitches;
    size_t pattern_size;
    size_t done; /* bytes, row after row */
};

/* Moves up to `*budget` more bytes, and takes them off that. True once the transfer is over. */
bool transfer_run(struct transfer *transfer, size_t *budget);

void transfer_copy(char *target, const char *source, size_t size);
