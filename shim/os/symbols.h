/* Reads a loaded module's own table of exported symbols. dladdr and dlsym would wait for the
 * dynamic linker's lock, which a thread that is waiting for our caller may hold. These take no lock
 * and call no libc, so they also work before any constructor. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* The function that holds `address`; NULL if it is not exported. */
const char *symbols_name_at(uintptr_t bias, const ElfW(Dyn) * dynamic, uintptr_t address);

/* "" if the module has none. */
const char *symbols_soname(uintptr_t bias, const ElfW(Dyn) * dynamic);

/* The function of this name that the module defines; NULL if there is none. */
void *symbols_find(uintptr_t bias, const ElfW(Dyn) * dynamic, const char *name);

/* As dlsym(RTLD_NEXT) does, for a function that libc has. It leaves dlerror alone. */
void *symbols_find_next(const char *name);

/* strcmp, for where libc may not be ready. */
static inline bool names_are_equal(const char *a, const char *b)
{
    for (; *a && *a == *b; a++)
        b++;
    return *a == *b;
}
