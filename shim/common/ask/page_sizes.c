/* Learns a device's page sizes by asking it. */
#include "common/ask/page_sizes.h"

size_t pages_size_for(const struct page_source *source, size_t size)
{
    size_t page = 0;
    if (size > LARGEST_SIZE_TO_ASK || !source->query || !source->context || !source->device ||
        source->query(source->context, source->device, size, &page) != ZE_RESULT_SUCCESS)
        return 0;
    return pages_as_released(source->restored, size, page);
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

struct pages pages_learn(const struct page_source *source)
{
    /* Beside a power of two, to pass over pages that apply to that one size alone. */
    const size_t huge = ((size_t)1 << 36) + 1;
    struct pages pages = {.small = pages_size_for(source, 1)};
    const size_t last_page = pages_size_for(source, huge);
    if (pages.small == 0 || last_page <= pages.small)
        return pages;

    size_t low = 1;
    size_t high = 2;
    for (; high < huge && pages_size_for(source, high) <= pages.small; high *= 2)
        low = high;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        if (pages_size_for(source, middle) > pages.small)
            high = middle;
        else
            low = middle;
    }
    pages.large_from = high;
    pages.large = pages_size_for(source, high);
    pages.is_steady = pages.large == last_page;
    return pages;
}
