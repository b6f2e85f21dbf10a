/* Sanitizers and other preloads call dlsym before any constructor, libc's included, so its way
 * through here calls only dlvsym, and the file is built uninstrumented. */
#include "os/plain_lookup.h"
#include "common/base/macros.h"

#include <stdatomic.h>
#include <stddef.h>

/* The version that every glibc for the architecture has; a failed lookup would call malloc. */
#if defined(__aarch64__)
#define DLSYM_VERSION "GLIBC_2.17"
#else
#define DLSYM_VERSION "GLIBC_2.2.5"
#endif

static _Atomic(dlsym_function *) libc_dlsym, next_dlsym;

void *lookup_plain(void *handle, const char *name)
{
    if (!libc_dlsym)
        libc_dlsym = AS_FUNCTION(dlsym_function *, dlvsym(RTLD_NEXT, "dlsym", DLSYM_VERSION));
    if (!libc_dlsym) /* libc was preloaded, or linked, ahead of us */
        libc_dlsym = AS_FUNCTION(dlsym_function *, dlvsym(RTLD_DEFAULT, "dlsym", DLSYM_VERSION));
    /* Volatile forbids a tail call, which would make our caller the origin of RTLD_NEXT. */
    void *volatile found = libc_dlsym(handle, name);
    return found;
}

dlsym_function *lookup_next_dlsym(void)
{
    if (!next_dlsym)
        next_dlsym = AS_FUNCTION(dlsym_function *, lookup_plain(RTLD_NEXT, "dlsym"));
    return next_dlsym;
}

void *lookup_quietly(void *handle, const char *name)
{
    void *found = lookup_plain(handle, name);
    if (!found)
        (void)dlerror();
    return found;
}

void *lookup_open_loaded(const char *path)
{
    void *handle = path[0] ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!handle)
        (void)dlerror();
    return handle;
}
