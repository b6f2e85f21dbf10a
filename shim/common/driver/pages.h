/* What follows from a device's page sizes. */
#pragma once

#include "common/base/macros.h"
#include "common/base/numbers.h"

/* Intel's large page, which its switch takes away. Nowhere else is a page size assumed. */
#define RELEASED_LARGE_PAGE ((size_t)2 << 20)

/* Where the driver would have used that page, had its switch not been thrown. */
enum large_pages {
    LARGE_PAGES_AS_ANSWERED, /* it has not been thrown */
    LARGE_PAGES_OF_LINUX,    /* for every size from the large page on */
    LARGE_PAGES_OF_WSL       /* for those that rounding would add at most a tenth to */
};

/* The page that the driver as released gives `size`, where it now gives `answer`. */
size_t pages_as_released(enum large_pages restored, size_t size, size_t answer);

/* Intel's driver aborts the process when asked about a size that wraps round once aligned. */
#define LARGEST_SIZE_TO_ASK (SIZE_MAX / 2)

/* What holds for a device as a whole. All 0 if the driver does not answer. */
struct pages {
    size_t small;      /* for 1 byte */
    size_t large_from; /* the first size with a larger page; 0 if pages never step up */
    size_t large;      /* that page */
    bool is_steady;    /* pages grow no further, so any multiple of `large` fits its own */
};
