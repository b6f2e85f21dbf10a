/* The way past the library, so that one process can time both ways in turn. */
#pragma once

#include "gpu.h"

#include <dlfcn.h>
#include <stdlib.h>

typedef void *lookup(void *handle, const char *name);

static inline lookup *libc_dlsym(void)
{
    void *libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
    lookup *function = AS_FUNCTION(lookup *, dlvsym(libc, "dlsym", "GLIBC_2.2.5"));
    REQUIRE(function);
    return function;
}

static inline __typeof__(getenv) *bare_getenv(void)
{
    void *libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
    return AS_FUNCTION(__typeof__(getenv) *, libc_dlsym()(libc, "getenv"));
}

static inline struct api bare_api(void)
{
    struct api bare;
    void *loader = dlopen("libze_loader.so.1", RTLD_LAZY | RTLD_NOLOAD);
#define X(name, getter, table, member)                                                             \
    bare.name = AS_FUNCTION(__typeof__(name) *, libc_dlsym()(loader, #name));
    TEST_FUNCTIONS(X)
#undef X
    return bare;
}
