/* A preload that fails the library's own allocations, and no one else's, while STARVE is set. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");

static int is_starved(const void *caller)
{
    Dl_info info;
    return getenv("STARVE") && dladdr(caller, &info) && strstr(info.dli_fname, "libzealign.so");
}

void *malloc(size_t size)
{
    return is_starved(__builtin_return_address(0)) ? NULL : libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return is_starved(__builtin_return_address(0)) ? NULL : libc_calloc(count, size);
}
