/* Wrappers that are handed out as pointers. A pointer carries no state, and a process can hold
 * several loaders, so each loader and route gets a slot with its own set of wrappers. */
#pragma once

#include "os/loader.h"

#define SLOT_COUNT 12
#define FOR_EACH_SLOT(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11)

enum route_kind {
    ROUTE_NAMES = 0, /* the library's exported functions */
    ROUTE_TABLES = 1 /* what its table getters gave, which may work where the names do not */
};

struct binding {
    struct loader loader;
    /* Under the state lock. */
    uintptr_t key; /* the library's base plus the route; 0 when free */
    const void *witness;
    uint64_t uses; /* how often the slot has been handed out */
};

extern struct binding bindings[SLOT_COUNT];
extern void *const slot_wrappers[SLOT_COUNT][SYMBOL_COUNT];

/* The slot that has `function` for this symbol already; NULL if none has. This spares a loader that
 * is asked for all its functions from being bound again for each. */
struct binding *binding_with(enum route_kind route, enum symbol symbol, const void *function);

/* The slot for the library that holds `function`; whatever it lacks is taken from `functions`.
 * NULL, with a warning, when all are in use. Calls into the dynamic linker. */
struct binding *binding_for(enum route_kind route, const void *function,
                            const struct loader *functions);

/* Returns what to hand out in place of `real`. */
void *binding_wrap(struct binding *binding, enum symbol symbol, void *real);
