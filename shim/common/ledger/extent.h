/* The facts of one reservation, object or map, which may be copied out of the ledger. */
#pragma once

#include "common/base/numbers.h"

struct extent {
    uint64_t seq; /* the call that made it; 0 when there is no such thing */
    uintptr_t address;
    size_t size;      /* as the caller asked */
    size_t sent_size; /* as the driver has it */
    bool on_host, is_import;
    bool has_offset; /* a map of its object from part of the way in */
    bool is_averted; /* only fit has made it possible or, for a reservation, its base */
    bool is_orphan;  /* a map whose object has been destroyed */
    bool failed;     /* a map that the driver has kept, although the call failed */
};

/* Addresses [start, end). Two drivers in a process may hand out the same ones, so they go with a
 * driver's version; 0 stands for any. */
struct span {
    uint32_t driver_version;
    uint64_t start, end;
};

static inline struct span span_of(uint32_t driver_version, uint64_t start, uint64_t length)
{
    return (struct span){driver_version, start, add_saturating(start, length)};
}

static inline size_t extent_padding(const struct extent *extent)
{
    return subtract_to_zero(extent->sent_size, extent->size);
}

static inline uint64_t extent_end(const struct extent *extent)
{
    return add_saturating(extent->address, extent->size);
}

static inline uint64_t extent_sent_end(const struct extent *extent)
{
    return add_saturating(extent->address, extent->sent_size);
}

static inline bool extent_is_inside(const struct extent *extent, struct span span)
{
    return extent->address >= span.start && extent_end(extent) <= span.end;
}

/* By the caller's own bytes, whatever more the driver has taken. */
static inline bool extent_meets(const struct extent *extent, struct span span)
{
    return extent->address < span.end && extent_end(extent) > span.start;
}

static inline bool extent_is_exactly(const struct extent *extent, uintptr_t address, size_t size)
{
    return extent->seq && extent->address == address && extent->size == size;
}
