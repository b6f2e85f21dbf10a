/* What the HTML report draws of virtual memory, and its limits. */
#pragma once

#include "common/base/numbers.h"

enum {
    MOST_PICTURES = 40,
    MOST_TIMELINES = 4,
    TIMELINE_POINTS = 480
};

struct bar {
    uint64_t offset, end, sent_end; /* from the start of the reservation */
};

/* A reservation at the moment of a finding. */
struct picture {
    uint64_t address; /* 0 for a request that had no reservation */
    uint64_t size, sent_size, page_size;
    struct bar request; /* the finding's; it would pass with sent_end */
    struct bar legal;   /* where it would pass, if its address is what is wrong; else 0 */
    struct bar *maps;
    size_t map_count;
};

struct timeline {
    size_t process;  /* index into the report's processes */
    uint64_t stride; /* calls to a point */
    uint64_t calls;
    size_t count;
    uint64_t start_ns, end_ns;
    bool has_failed;
    uint64_t peaks[2];                   /* of the points */
    uint64_t points[TIMELINE_POINTS][2]; /* reserved and physical bytes */
};
