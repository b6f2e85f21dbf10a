/* Symbol lookups that pass by our own dlsym. Each takes the dynamic linker's lock. */
#pragma once

#include <dlfcn.h>

/* The symbol by which one copy of this library knows of another. */
#define LIBRARY_MARK "zealign_version"

typedef void *dlsym_function(void *handle, const char *name);

/* The dlsym after ours: another preload's, or libc's. Safe before any constructor has run. */
dlsym_function *lookup_next_dlsym(void);

/* libc's own answer, with this library as the caller. A failure is left in dlerror. */
void *lookup_plain(void *handle, const char *name);

/* The same, leaving no failure behind. */
void *lookup_quietly(void *handle, const char *name);

/* A handle on a module that is loaded already, to be closed; NULL for the program's empty path. */
void *lookup_open_loaded(const char *path);
