#include "util/pages.h"

size_t pages_size_for(const struct page_source *source, size_t size)
{
    size_t page = 0;
    if (size > LARGEST_SIZE_TO_ASK || !source->query || !source->context || !source->device ||
        source->query(source->context, source->device, size, &page) != ZE_RESULT_SUCCESS)
        return 0;
    return page;
}

size_t pages_legal_size(const struct page_source *source, size_t size)
{
    /* Rounding can reach a size with a larger page. Pages at least double, which bounds this. */
    size = max_u64(size, 1);
    for (int round = 0; round < 64; round++) {
        const size_t rounded = round_up(size, pages_size_for(source, size));
        if (rounded == size || rounded == 0)
            return rounded;
        size = rounded;
    }
    return 0;
}

size_t pages_first_step(const struct page_source *source)
{
    const size_t small = pages_size_for(source, 1);
    if (small == 0)
        return 0;

    /* Probing beside each power of two passes over pages that apply to that one size alone. */
    size_t low = 1;
    size_t high = 2;
    while (pages_size_for(source, high + 1) <= small) {
        if (high > SIZE_MAX / 4)
            return 0;
        low = high + 1;
        high *= 2;
    }
    for (high++; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        if (pages_size_for(source, middle) > small)
            high = middle;
        else
            low = middle;
    }
    return high;
}
