/* Where the dlsym hook in arch.S sends each lookup. early.c has the way for all names, and
 * dlsym_wrapped.c the way for ours. */
#pragma once

#include "os/loader.h"
#include "os/plain_lookup.h"

struct route {
    dlsym_function *jump; /* with the caller's arguments and return address */
    void *answer;         /* returned when there is no jump */
};

struct route dlsym_route(void *handle, const char *name, const void *caller);
struct route dlsym_route_wrapped(void *handle, enum symbol symbol, const void *caller);

/* SYCL is loading an adapter: our only sight of one that is bound past us. */
void dlsym_saw_sycl_adapter(void);
