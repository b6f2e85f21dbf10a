/* The C half of the dlsym hook; arch.S has the other. */
#pragma once

#include "entry/lookup.h"

struct route {
    dlsym_function *jump; /* with the caller's arguments and return address */
    void *answer;         /* returned when there is no jump */
};

struct route dlsym_route(void *handle, const char *name, const void *caller);
struct route dlsym_route_wrapped(void *handle, enum symbol symbol, const void *caller);

/* SYCL is loading an adapter: our only sight of one that is bound past us. */
void dlsym_saw_sycl_adapter(void);
