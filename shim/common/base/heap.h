/* Memory for the trees and the ledger. The tool and the simulator take it from malloc. The library
 * has its own, in os/kernel_heap.c, since it allocates under a lock, and a host can replace malloc.
 */
#pragma once

#include <stddef.h>

/* Zeroed, or NULL. */
void *heap_allocate(size_t size);
void heap_free(void *memory);
