/* What follows from a device's page sizes, learnt only by asking it. */
#pragma once

#include "common/base/macros.h"
#include "common/base/numbers.h"

#include <level_zero/ze_api.h>
#include <level_zero/ze_ddi.h>

struct page_source {
    ze_pfnVirtualMemQueryPageSize_t query;
    ze_context_handle_t context;
    ze_device_handle_t device;
};

/* Intel's driver aborts the process when asked about a size that wraps round once aligned. */
#define LARGEST_SIZE_TO_ASK (SIZE_MAX / 2)

/* 0 when the driver cannot be asked or does not answer. */
size_t pages_size_for(const struct page_source *source, size_t size);

/* The smallest size, not below `size`, that is a multiple of its own page size; 0 if none. */
size_t pages_legal_size(const struct page_source *source, size_t size);

/* What holds for a device as a whole. All 0 if the driver does not answer. */
struct pages {
    size_t small;      /* for 1 byte */
    size_t large_from; /* the first size with a larger page; 0 if pages never step up */
    size_t large;      /* that page */
    bool is_steady;    /* pages grow no further, so any multiple of `large` fits its own */
};

struct pages pages_learn(const struct page_source *source);

/* A chunk may be backed by three objects: a body of large pages, and what lies on either side. */
enum piece {
    PIECE_HEAD,
    PIECE_BODY,
    PIECE_TAIL,
    PIECE_COUNT
};

/* Sizes, of which any may be 0. */
struct cut {
    size_t of[PIECE_COUNT];
};

static inline size_t cut_size(const struct cut *cut)
{
    return cut->of[PIECE_HEAD] + cut->of[PIECE_BODY] + cut->of[PIECE_TAIL];
}

/* Cuts a chunk at multiples of the `large` page, so that each piece's size and address fit the page
 * that the driver names for it. All 0 where that cannot be done. */
struct cut pages_cut(const struct page_source *source, size_t large, uintptr_t address,
                     size_t size);
