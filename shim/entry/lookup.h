/* Symbol lookups that do not pass through our own hook. */
#pragma once

#include "loader.h"

/* The symbol by which one copy of this library knows of another. */
#define LIBRARY_MARK "zealign_version"

typedef void *dlsym_function(void *handle, const char *name);

extern const char *const symbol_names[SYMBOL_COUNT];

/* The dlsym after ours: another preload's, or libc's. Safe before any constructor has run. */
dlsym_function *lookup_next_dlsym(void);

/* libc's own answer, with this library as the caller. A failure is left in dlerror. */
void *lookup_plain(void *handle, const char *name);

/* The same, leaving no failure behind. */
void *lookup_quietly(void *handle, const char *name);

/* The same, and NULL for a wrapper of ours or of a second copy of this library. */
void *lookup_real(void *handle, enum symbol symbol);

/* A handle on a module that is loaded already, to be closed; NULL for the program's empty path. */
void *lookup_open_loaded(const char *path);

/* The symbols of one library: Level Zero's, or SYCL's. */
struct symbol_range {
    enum symbol first, end;
};
struct symbol_range lookup_family(enum symbol symbol);

/* Whether the object that holds `function` is a Level Zero loader that `handle` can see. Drivers
 * and layers export some of the same names. */
bool lookup_is_in_loader(void *handle, const void *function);

enum lookup_scope {
    SCOPE_NONE,
    SCOPE_GLOBAL, /* every caller would get these */
    SCOPE_LOCAL
};

/* Fills `found` with what `caller` would be bound to were we absent, for `symbol` and its family.
 * With `keep`, their library stays loaded from now on, so that the addresses can be cached. */
enum lookup_scope lookup_for_caller(const void *caller, enum symbol symbol, bool keep,
                                    struct loader *found);
