/* Memory for the trees and the ledger. The tool and the simulator take it from malloc. The library
 * has its own, in os/kernel_heap.c, since it allocates under a lock, and a host can replace malloc.
 */
#include "common/base/basics.h"

__attribute__((weak)) void *heap_allocate(size_t size)
{
    return calloc(1, size);
}

__attribute__((weak)) void heap_free(void *memory)
{
    free(memory);
}
