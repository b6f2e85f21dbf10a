/* Memory for the trees and the ledger. The tool and the simulator take it from malloc. The library
 * allocates under a lock, and a host can replace malloc, so it links os/kernel_heap.c instead. */
#pragma once

#include <stddef.h>

void *heap_allocate(size_t size); /* zeroed, or NULL */
void heap_free(void *memory);
