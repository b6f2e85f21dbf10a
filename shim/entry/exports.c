/* The exported names, for callers that are linked to the loader or to libsycl. */
#include "entry/async_malloc.h"
#include "entry/lookup.h"
#include "entry/tables.h"
#include "live/intercept.h"
#include "os/guest.h"
#include "os/modules.h"
#include "os/symbols.h"
#include "output/console.h"

/* What the callers in one module are bound to: plugins may each bring their own loader. */
struct linkage {
    struct linkage *next;
    struct module callers;
    struct loader loader;
};

/* Only ever added to, so that it is read without a lock. */
static _Atomic(struct linkage *) linkages;

/* Enough for any ordinary process, so that its calls reach the driver even if malloc fails. */
static struct linkage spare_linkages[16];
static atomic_uint spares_used;

NOINLINE static const struct loader *link_caller(const void *caller, enum symbol symbol)
{
    KEEP_ERRNO;
    struct linkage found = {.callers.end = UINTPTR_MAX};
    const enum lookup_scope scope = lookup_for_caller(caller, symbol, true, &found.loader);
    struct linkage *linkage = NULL;
    if (scope != SCOPE_NONE) {
        if (scope == SCOPE_LOCAL && !module_find(caller, &found.callers))
            found.callers =
                (struct module){.start = (uintptr_t)caller, .end = (uintptr_t)caller + 1};
        const unsigned spare = spares_used++;
        linkage = spare < COUNT_OF(spare_linkages) ? &spare_linkages[spare] : malloc(sizeof found);
    }
    if (linkage) {
        *linkage = found;
        linkage->next = linkages;
        while (!atomic_compare_exchange_weak(&linkages, &linkage->next, linkage))
            continue;
    }
    return linkage ? &linkage->loader : NULL;
}

static inline const struct loader *known_loader_of(const void *caller, enum symbol symbol)
{
    for (const struct linkage *linkage = linkages; linkage; linkage = linkage->next)
        if (module_holds(&linkage->callers, caller) && loader_symbol(&linkage->loader, symbol))
            return &linkage->loader;
    return NULL;
}

static const struct loader *loader_of(const void *caller, enum symbol symbol)
{
    const struct loader *loader = known_loader_of(caller, symbol);
    return loader ? loader : link_caller(caller, symbol);
}

/* Binding waits for the dynamic linker, so what the program is linked to is bound before it can
 * hold a lock of its own. A plugin that brings its loader is bound at its first call. */
__attribute__((constructor)) static void bind_linked_libraries(void)
{
    if (symbols_find_next(symbols[SYMBOL_zeContextCreate].name))
        loader_of(NULL, SYMBOL_zeContextCreate);
    if (symbols_find_next(symbols[SYMBOL_queue_malloc].name))
        loader_of(NULL, SYMBOL_queue_malloc);
}

/* Only a program that could not have been linked without us gets here. */
static void *missing_async_malloc(void)
{
    console_say("warning: async_malloc was called, but no loaded SYCL runtime has it");
    return NULL;
}

/* A caller's first call has a function of its own, so that the later ones need save no argument. */
#define EXPORT_CALL(tag, id, name, table, slot, since, parameters, arguments)                      \
    COLD static ze_result_t first_##name(const void *caller, UNPACK parameters)                    \
    {                                                                                              \
        const struct loader *loader = link_caller(caller, SYMBOL_##name);                          \
        return loader ? intercept_##name(loader, caller, UNPACK arguments)                         \
                      : ZE_RESULT_ERROR_UNINITIALIZED;                                             \
    }                                                                                              \
    HOT EXPORT ze_result_t name parameters                                                         \
    {                                                                                              \
        const struct loader *loader = known_loader_of(CALLER, SYMBOL_##name);                      \
        return loader ? intercept_##name(loader, CALLER, UNPACK arguments)                         \
                      : first_##name(CALLER, UNPACK arguments);                                    \
    }
#define EXPORT_GETTER(tag, name, type)                                                             \
    EXPORT ze_result_t name(ze_api_version_t version, __typeof__(type) *table)                     \
    {                                                                                              \
        return tables_get_linked(CALLER, SYMBOL_##name, version, table);                           \
    }

#define EXPORT_ASYNC_MALLOC(tag, name, size)                                                       \
    EXPORT void *name(ASYNC_MALLOC_PARAMETERS) __asm__(NAME_##name);                               \
    void *name(ASYNC_MALLOC_PARAMETERS)                                                            \
    {                                                                                              \
        const struct loader *sycl = loader_of(CALLER, SYMBOL_##name);                              \
        return sycl ? async_malloc_call(a, b, c, d, loader_symbol(sycl, SYMBOL_##name), size)      \
                    : missing_async_malloc();                                                      \
    }

WRAPPED_CALLS(EXPORT_CALL, )
TABLE_GETTERS(EXPORT_GETTER, )
ASYNC_MALLOCS(EXPORT_ASYNC_MALLOC, )
