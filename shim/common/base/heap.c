/* The heap of all but the library. */
#include "common/base/heap.h"

#include <stdlib.h>

__attribute__((weak)) void *heap_allocate(size_t size)
{
    return calloc(1, size);
}

__attribute__((weak)) void heap_free(void *memory)
{
    free(memory);
}
