/* Pages for the library's own use, straight from the kernel. None of this takes a lock, or changes
 * errno.
 *
 * When host memory is unmapped, Intel's driver gives its addresses back to the kernel, and it later
 * maps over them without asking. So the library's pages have to keep away from there. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Zeroed; NULL if the kernel has none. */
void *own_pages_map(size_t size);
void own_pages_unmap(void *pages, size_t size);

/* Host memory has been mapped at this address. */
void own_pages_avoid(uintptr_t start);
