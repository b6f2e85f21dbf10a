/* dlsym for the names that we wrap. The real lookup comes last, so dlerror is as it leaves it. */
#include "entry/bindings.h"
#include "entry/dlsym_route.h"
#include "entry/lookup.h"
#include "live/session.h"
#include "os/guest.h"
#include "os/modules.h"
#include "output/console.h"

void dlsym_saw_sycl_adapter(void)
{
    KEEP_ERRNO;
    if (session_is_active() && deep_binding_is_on() && console_takes_notice(NOTICE_DEEP_BINDING))
        console_say("warning: " DEEP_BIND_VARIABLE " is set, so SYCL's calls bypass zealign "
                    "and are neither seen nor fixed; unset it");
}

static bool is_in_program(const void *address)
{
    struct module module;
    return module_find(address, &module) && !module.path[0];
}

/* For a function that is not in a slot yet. NULL unless it lies in a library that we wrap. */
static struct binding *bind_library(void *handle, enum symbol symbol, const void *function)
{
    if (is_in_program(function) ||
        (symbols[symbol].library == LIBRARY_LOADER && !lookup_is_in_loader(handle, function)))
        return NULL;
    struct loader siblings = {{NULL}};
    lookup_fill(handle, symbols[symbol].library, &siblings);
    return binding_for(ROUTE_NAMES, function, &siblings);
}

static struct route route_to_wrapper(void *handle, enum symbol symbol, const void *function)
{
    struct binding *binding = binding_with(ROUTE_NAMES, symbol, function);
    if (!binding)
        binding = bind_library(handle, symbol, function);
    if (!binding)
        return (struct route){.jump = lookup_next_dlsym()};

    /* A later hook may put a wrapper of its own between us and the loader. */
    void *next = lookup_next_dlsym()(handle, symbols[symbol].name);
    return (struct route){.answer = next ? binding_wrap(binding, symbol, next) : NULL};
}

/* A program that probes for Level Zero must not find it just because we export the names. */
static bool exists_without_us(void *handle, enum symbol symbol, const void *caller)
{
    if (lookup_real(RTLD_NEXT, symbol))
        return true;
    struct module module;
    void *own_scope = handle == RTLD_DEFAULT && module_find(caller, &module)
                          ? lookup_open_loaded(module.path)
                          : NULL;
    if (!own_scope)
        return false;
    const bool exists = lookup_real(own_scope, symbol) != NULL;
    dlclose(own_scope);
    return exists;
}

struct route dlsym_route_wrapped(void *handle, enum symbol symbol, const void *caller)
{
    KEEP_ERRNO;
    const struct route onward = {.jump = lookup_next_dlsym()};
    /* A library that asks for RTLD_NEXT is another wrapper, whose calls have passed us already. */
    if (!session_is_active() || (handle == RTLD_NEXT && !is_in_program(caller)))
        return onward;

    const void *function =
        lookup_quietly(handle == RTLD_NEXT ? RTLD_DEFAULT : handle, symbols[symbol].name);
    if (module_is_ours(function)) {
        if (exists_without_us(handle, symbol, caller))
            return onward;
        (void)lookup_plain(RTLD_NEXT, symbols[symbol].name); /* for its message in dlerror */
        return (struct route){.answer = NULL};
    }
    if (!function || handle == RTLD_DEFAULT || handle == RTLD_NEXT)
        return onward;
    return route_to_wrapper(handle, symbol, function);
}
