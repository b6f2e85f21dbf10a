/* The dlsym hook's way for every name but ours. Sanitizers and other preloads call dlsym before
 * any constructor, libc's included, so this file calls only dlvsym and is built uninstrumented. */
#include "entry/dlsym.h"

#include <dlfcn.h>

/* The version that every glibc for the architecture has; a failed lookup would call malloc. */
#if defined(__aarch64__)
#define DLSYM_VERSION "GLIBC_2.17"
#else
#define DLSYM_VERSION "GLIBC_2.2.5"
#endif

static _Atomic(dlsym_function *) libc_dlsym;
static _Atomic(dlsym_function *) next_dlsym;

void *lookup_plain(void *handle, const char *name)
{
    dlsym_function *function = libc_dlsym;
    if (!function) {
        function = AS_FUNCTION(dlsym_function *, dlvsym(RTLD_NEXT, "dlsym", DLSYM_VERSION));
        libc_dlsym = function;
    }
    /* Volatile forbids a tail call, which would make our caller the origin of RTLD_NEXT. */
    void *volatile found = function(handle, name);
    return found;
}

dlsym_function *lookup_next_dlsym(void)
{
    dlsym_function *function = next_dlsym;
    if (!function) {
        function = AS_FUNCTION(dlsym_function *, lookup_plain(RTLD_NEXT, "dlsym"));
        next_dlsym = function;
    }
    return function;
}

static bool same_name(const char *a, const char *b)
{
    for (; *a && *a == *b; a++)
        b++;
    return *a == *b;
}

__attribute__((noinline)) static struct route route_by_name(void *handle, const char *name,
                                                            const void *caller)
{
    const struct symbol_range candidates =
        name[0] == 'z' ? (struct symbol_range){0, SYMBOL_FIRST_HELPER}
                       : (struct symbol_range){SYMBOL_FIRST_SYCL, SYMBOL_COUNT};
    for (enum symbol symbol = candidates.first; symbol < candidates.end; symbol++)
        if (same_name(name, symbol_names[symbol]))
            return dlsym_route_wrapped(handle, symbol, caller);
    if (same_name(name, "urGetVirtualMemProcAddrTable"))
        dlsym_saw_sycl_adapter();
    return (struct route){.jump = lookup_next_dlsym()};
}

/* Turns away nearly every name within a few letters, even among "ze", "ur" and C++ names. */
static inline bool may_be_ours(const char *name)
{
    if (name[0] == 'z' && name[1] == 'e' && name[2] == 'G')
        return name[3] == 'e' && name[4] == 't' &&
               (name[5] == 'V' || name[5] == 'P' || name[5] == 'D' ||
                (name[5] == 'C' && name[6] == 'o' && name[7] == 'n'));
    if (name[0] == 'z')
        return name[1] == 'e' && (name[2] == 'V' || name[2] == 'P' ||
                                  (name[2] == 'C' && name[3] == 'o' && name[4] == 'n'));
    if (name[0] == 'u')
        return name[1] == 'r' && name[2] == 'G' && name[3] == 'e' && name[4] == 't' &&
               name[5] == 'V';
    return name[0] == '_' && name[1] == 'Z' && name[2] == 'N' && name[3] == '4' && name[4] == 's';
}

struct route dlsym_route(void *handle, const char *name, const void *caller)
{
    if (name && may_be_ours(name))
        return route_by_name(handle, name, caller);
    return (struct route){.jump = lookup_next_dlsym()};
}
