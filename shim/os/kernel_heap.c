/* The library's heap, straight from the kernel. Hold the state lock. A page holds blocks of one
 * size, which its first word gives; a larger block has pages to itself. */
#include "common/base/heap.h"
#include "common/base/macros.h"
#include "os/guest.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Under AddressSanitizer, malloc's blocks are the ones that are checked. */
#ifndef __SANITIZE_ADDRESS__

enum {
    UNIT = 16,
    LARGEST = 512,
    PAGE = 4096,
    BATCH = 16 * PAGE
};

static void *free_blocks[LARGEST / UNIT + 1]; /* by size; each starts with a pointer to the next */

/* Populated, since a fault for each page costs several times as much. */
static char *map_pages(size_t size)
{
    KEEP_ERRNO;
    const long pages = syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0L);
    return pages == -1 ? NULL : (char *)pages;
}

COLD static void *refill(size_t size)
{
    static char *next, *end;
    if (size > LARGEST) {
        char *pages = map_pages(UNIT + size);
        return pages ? (char *)memcpy(pages, &size, sizeof size) + UNIT : NULL;
    }
    if (next == end) {
        next = map_pages(BATCH);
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
    const size_t *page = (const size_t *)((uintptr_t)memory / PAGE * PAGE);
    if (*page > LARGEST) {
        syscall(SYS_munmap, page, UNIT + *page);
        return;
    }
    *(void **)memory = free_blocks[*page / UNIT];
    free_blocks[*page / UNIT] = memory;
}

#endif
