/* Stands in for libsycl where there is none, as on aarch64: an async_malloc that asks about 1 byte,
 * and for a size of 0 unwinds out of itself as an exception would. */
#include "os/loader.h"

#include <pthread.h>

size_t async_malloc(void *handler, int kind, size_t size) __asm__(NAME_handler_malloc);

size_t async_malloc(void *handler, int kind, size_t size)
{
    (void)kind;
    size_t page = 0;
    if (size == 0)
        pthread_exit(NULL);
    zeVirtualMemQueryPageSize(handler, handler, 1, &page);
    return page;
}
