/* Finds the real functions behind our wrappers. Each takes the dynamic linker's lock. */
#pragma once

#include "os/loader.h"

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
