/* A preload that fails the library's own allocations, and no one else's, while STARVE is set. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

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

/* The library's heap asks the kernel directly. */
long syscall(long number, ...)
{
    long arguments[6];
    va_list list;
    va_start(list, number);
    for (size_t i = 0; i < 6; i++)
        arguments[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_mmap && is_starved(__builtin_return_address(0)))
        return -1;
    long (*next)(long, ...) = __extension__(long (*)(long, ...)) dlsym(RTLD_NEXT, "syscall");
    return next(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
                arguments[5]);
}

/* As on a disk that has no inode left. */
int symlink(const char *from, const char *to)
{
    errno = ENOSPC;
    return is_starved(__builtin_return_address(0)) ? -1 : symlinkat(from, AT_FDCWD, to);
}
