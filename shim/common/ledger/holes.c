/* Keeps holes that never overlap. */
#include "common/ledger/holes.h"

static void keep(struct holes *holes, uint64_t start, uint64_t end)
{
    struct interval *hole = start < end ? heap_allocate(sizeof *hole) : NULL;
    if (hole)
        interval_insert(&holes->ranges, hole, start, end - start);
}

void holes_fill(struct holes *holes, struct span span)
{
    for (struct interval *hole;
         (hole = interval_next(&holes->ranges, NULL, span.start, span.end));) {
        const uint64_t start = hole->start;
        const uint64_t end = hole->end;
        interval_delete(&holes->ranges, hole);
        keep(holes, start, span.start);
        keep(holes, span.end, end);
    }
}

void holes_add(struct holes *holes, struct span span)
{
    holes_fill(holes, span);
    keep(holes, span.start, span.end);
}

struct span holes_first_in(const struct holes *holes, struct span span)
{
    const struct interval *hole = interval_next(&holes->ranges, NULL, span.start, span.end);
    return hole ? (struct span){0, max_u64(hole->start, span.start), min_u64(hole->end, span.end)}
                : (struct span){0};
}
