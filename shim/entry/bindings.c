/* Hands out the slots, and takes back those of libraries that have gone. */
#include "entry/bindings.h"
#include "os/modules.h"
#include "os/plain_lookup.h"
#include "os/state_lock.h"
#include "output/console.h"

struct binding bindings[SLOT_COUNT];

/* The base of the library in which a function starts at exactly this address, else 0. */
static uintptr_t library_of(const void *function)
{
    Dl_info info;
    return dladdr(function, &info) && info.dli_saddr == function ? (uintptr_t)info.dli_fbase : 0;
}

/* Frees the slots of libraries that have been unloaded: we never keep one loaded for a slot. */
static void reclaim_slots(void)
{
    for (struct binding *binding = bindings; binding < bindings + SLOT_COUNT; binding++) {
        state_lock();
        const uintptr_t key = binding->key;
        const void *witness = binding->witness;
        const uint64_t uses = binding->uses;
        state_unlock();
        if (!key || library_of(witness) == (key & ~(uintptr_t)ROUTE_TABLES))
            continue;
        state_lock();
        if (binding->uses == uses) /* or else the library is back, where it was before */
            binding->key = 0;
        state_unlock();
    }
}

static struct binding *find(uintptr_t key)
{
    for (struct binding *binding = bindings; binding < bindings + SLOT_COUNT; binding++)
        if (binding->key == key)
            return binding;
    return NULL;
}

struct binding *binding_with(enum route_kind route, enum symbol symbol, const void *function)
{
    struct binding *binding = bindings;
    state_lock();
    while (binding < bindings + SLOT_COUNT &&
           !(binding->key && (binding->key & ROUTE_TABLES) == route &&
             loader_symbol(&binding->loader, symbol) == function))
        binding++;
    if (binding < bindings + SLOT_COUNT)
        binding->uses++;
    state_unlock();
    return binding < bindings + SLOT_COUNT ? binding : NULL;
}

struct binding *binding_for(enum route_kind route, const void *function,
                            const struct loader *functions)
{
    reclaim_slots();
    Dl_info info;
    if (!dladdr(function, &info))
        return NULL;
    const uintptr_t key = (uintptr_t)info.dli_fbase | route;

    state_lock();
    struct binding *binding = find(key);
    if (!binding && (binding = find(0))) {
        binding->witness = function;
        binding->key = key;
        for (enum symbol symbol = 0; symbol < SYMBOL_COUNT; symbol++)
            binding->loader.real[symbol] = NULL;
    }
    if (binding)
        binding->uses++;
    for (enum symbol symbol = 0; binding && symbol < SYMBOL_COUNT; symbol++)
        if (!binding->loader.real[symbol])
            binding->loader.real[symbol] = loader_symbol(functions, symbol);
    state_unlock();

    if (!binding && console_takes_notice(NOTICE_TOO_MANY_LOADERS))
        console_say("warning: too many Level Zero loaders in one process; calls through %s are "
                    "neither seen nor fixed",
                    info.dli_fname);
    return binding;
}

void *binding_wrap(struct binding *binding, enum symbol symbol, void *real)
{
    if (!real || module_is_ours(real))
        return real;
    binding->loader.real[symbol] = real;
    void *wrapper = slot_wrappers[binding - bindings][symbol];
    return wrapper ? wrapper : real;
}
