/* The library's heap, straight from the kernel. Hold the state lock. A page holds blocks of one
 * size, which its first word gives; a larger block has pages to itself. */
#include "common/base/heap.h"
#include "common/base/macros.h"
#include "os/own_pages.h"

#include <stdint.h>
#include <string.h>

/* Under AddressSanitizer, malloc's blocks are the ones that are checked. */
#ifndef __SANITIZE_ADDRESS__

enum {
    UNIT = 16,
    LARGEST = 512,
    PAGE = 4096,
    BATCH = 16 * PAGE
};

static void *free_blocks[LARGEST / UNIT + 1]; /* by size; each starts with a pointer to the next */

COLD static void *refill(size_t size)
{
    static char *next, *end;
    if (size > LARGEST) {
        char *pages = own_pages_map(UNIT + size);
        return pages ? (char *)memcpy(pages, &size, sizeof size) + UNIT : NULL;
    }
    if (next == end) {
        next = own_pages_map(BATCH);
        end = next ? next + BATCH : NULL;
    }
    if (!next)
        return NULL;
    char *page = memcpy(next, &size, sizeof size);
    next += PAGE;
    for (char *block = page + UNIT + size; block + size <= next; block += size)
        heap_free(block);
    return page + UNIT;
}

void *heap_allocate(size_t size)
{
    size = (size + UNIT - 1) / UNIT * UNIT;
    void **block = size <= LARGEST ? free_blocks[size / UNIT] : NULL;
    if (!block)
        return refill(size);
    free_blocks[size / UNIT] = *block;
    return memset(block, 0, size);
}

void heap_free(void *memory)
{
    if (!memory)
        return;
    size_t *page = (size_t *)((uintptr_t)memory / PAGE * PAGE);
    if (*page > LARGEST) {
        own_pages_unmap(page, UNIT + *page);
        return;
    }
    *(void **)memory = free_blocks[*page / UNIT];
    free_blocks[*page / UNIT] = memory;
}

#endif
