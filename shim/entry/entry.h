/* The ways by which a program's calls reach the wrappers. */
#pragma once

#include "live/live.h"

#include <unwind.h>

/* lookup.c */

enum library {
    LIBRARY_LOADER,
    LIBRARY_SYCL
};

struct symbol_info {
    const char *name;
    enum library library;
    bool is_wrapped;
    bool is_recent; /* a loader that is in good order may lack it */
};

extern const struct symbol_info symbols[SYMBOL_COUNT];

/* NULL for a wrapper of ours, or of a second copy of this library. Leaves nothing in dlerror. */
void *lookup_real(void *handle, enum symbol symbol);

/* Fills in those of one library's functions that `found` lacks. */
void lookup_fill(void *handle, enum library library, struct loader *found);

/* Whether the object that holds `function` is a Level Zero loader that `handle` can see. Drivers
 * and layers export some of the same names. */
bool lookup_is_in_loader(void *handle, const void *function);

enum lookup_scope {
    SCOPE_NONE,
    SCOPE_GLOBAL, /* every caller would get these */
    SCOPE_LOCAL
};

/* Fills `found` with what `caller` would be bound to were we absent, for `symbol` and its library.
 * With `keep`, their library stays loaded from now on, so that the addresses can be cached. */
enum lookup_scope lookup_for_caller(const void *caller, enum symbol symbol, bool keep,
                                    struct loader *found);

/* bindings.c */

#define SLOT_COUNT 12
#define FOR_EACH_SLOT(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11)

enum route_kind {
    ROUTE_NAMES = 0, /* the library's exported functions */
    ROUTE_TABLES = 1 /* what its table getters gave, which may work where the names do not */
};

struct binding {
    struct loader loader;
    _Atomic uintptr_t key; /* the library's base plus the route; 0 when free */
    _Atomic(const void *) witness;
};

extern struct binding bindings[SLOT_COUNT];
extern void *const slot_wrappers[SLOT_COUNT][SYMBOL_COUNT];

/* The slot for the library that holds `function`; whatever it lacks is taken from `functions`.
 * NULL, with a warning, when all are in use. Calls into the dynamic linker. */
struct binding *binding_for(enum route_kind route, const void *function,
                            const struct loader *functions);

/* Returns what to hand out in place of `real`. */
void *binding_wrap(struct binding *binding, enum symbol symbol, void *real);

/* tables.c */

/* Calls the real getter, then puts our wrappers in the table. */
ze_result_t tables_get(const struct loader *loader, enum symbol getter, ze_api_version_t version,
                       void *table);

/* The same for a caller that is linked to the getter, as the loader itself is. */
ze_result_t tables_get_linked(const void *caller, enum symbol getter, ze_api_version_t version,
                              void *table);

/* early.c and dlsym_wrapped.c */

struct route {
    dlsym_function *jump; /* with the caller's arguments and return address */
    void *answer;         /* returned when there is no jump */
};

struct route dlsym_route(void *handle, const char *name, const void *caller);
struct route dlsym_route_wrapped(void *handle, enum symbol symbol, const void *caller);

/* SYCL is loading an adapter: our only sight of one that is bound past us. */
void dlsym_saw_sycl_adapter(void);

/* async_malloc.c */

#define ASYNC_MALLOC_PARAMETERS uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d

void *async_malloc_call(ASYNC_MALLOC_PARAMETERS, const void *real, size_t size);

/* In arch.S, and called from its unwind table. */
void *async_malloc_forward(ASYNC_MALLOC_PARAMETERS, const void *real);
_Unwind_Reason_Code async_malloc_personality(int version, _Unwind_Action actions,
                                             _Unwind_Exception_Class exception_class,
                                             struct _Unwind_Exception *exception,
                                             struct _Unwind_Context *context);
