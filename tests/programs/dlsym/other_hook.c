/* Another preload's dlsym hook, which says when it is asked for the page-size query. */
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#if defined(__aarch64__)
#define VERSION "GLIBC_2.17"
#else
#define VERSION "GLIBC_2.2.5"
#endif

typedef void *lookup(void *handle, const char *name);

/* Built at -O2, where the last line is a jump. */
void *dlsym(void *restrict handle, const char *restrict name)
{
    static lookup *next;
    static const char seen[] = "the other hook saw it\n";
    if (!next) {
        lookup *libc = __extension__(lookup *) dlvsym(RTLD_NEXT, "dlsym", VERSION);
        next = __extension__(lookup *) libc(RTLD_NEXT, "dlsym");
    }
    if (strcmp(name, "zeVirtualMemQueryPageSize") == 0 && write(1, seen, sizeof seen - 1) < 0)
        return NULL;
    return next(handle, name);
}
