/* Copies and fills, made by the host. One that touches unmapped memory, or writes to a read-only
 * map, stops there and loses the device. Hold the lock. */
#pragma once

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
};

void transfer_run(const struct transfer *transfer);

void transfer_copy(char *target, const char *source, size_t size);
