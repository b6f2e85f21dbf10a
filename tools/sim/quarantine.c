#include "sim/quarantine.h"

#include "common/base/numbers.h"
#include "sim/backing.h"
#include "sim/profile.h"

#include <sys/mman.h>
#include <sys/resource.h>

enum {
    MOST_RANGES = 64
};

/* A ring, which spans no more addresses than the card has memory. */
static struct range {
    void *start;
    size_t size;
    struct freed freed;
} ranges[MOST_RANGES];
static size_t oldest, count, total_size;

static void release_oldest(void)
{
    munmap(ranges[oldest].start, ranges[oldest].size);
    total_size -= ranges[oldest].size;
    oldest = (oldest + 1) % MOST_RANGES;
    count--;
}

/* Under `ulimit -v`, addresses that we keep would be missing for the program's next allocation. */
static bool addresses_are_limited(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

void quarantine_add(void *mapping, size_t size, struct freed freed)
{
    if (addresses_are_limited() || !backing_map_nothing(mapping, size)) {
        munmap(mapping, size);
        return;
    }
    if (count == MOST_RANGES)
        release_oldest();
    ranges[(oldest + count++) % MOST_RANGES] = (struct range){mapping, size, freed};
    total_size += size;
    while (total_size > profile_card_memory)
        release_oldest();
}

const struct freed *quarantine_find(const void *address, size_t size)
{
    const uintptr_t start = (uintptr_t)address, end = add_saturating(start, size);
    for (size_t i = 0; i < count; i++) {
        const struct range *range = &ranges[(oldest + i) % MOST_RANGES];
        if (start < (uintptr_t)range->start + range->size && (uintptr_t)range->start < end)
            return &range->freed;
    }
    return NULL;
}
