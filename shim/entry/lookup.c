/* Looks the real functions up in the scope that their caller would have had. */
#include "entry/lookup.h"
#include "os/modules.h"
#include "os/plain_lookup.h"

#define CALL(tag, id, name, table, slot, since, ...)                                               \
    [SYMBOL_##name] = {#name, LIBRARY_LOADER, true, (since) > 3},
#define WRAPPED(tag, name, type) [SYMBOL_##name] = {#name, LIBRARY_LOADER, true, false},
#define HELPER(name) [SYMBOL_##name] = {#name, LIBRARY_LOADER, false, false},
#define OF_SYCL(tag, name, size) [SYMBOL_##name] = {NAME_##name, LIBRARY_SYCL, true, false},

/* clang-format off */
const struct symbol_info symbols[SYMBOL_COUNT] = {
    WRAPPED_CALLS(CALL, ) TABLE_GETTERS(WRAPPED, ) HELPER_SYMBOLS(HELPER) ASYNC_MALLOCS(OF_SYCL, )};
/* clang-format on */

/* dladdr, since it sees other link namespaces too. */
static bool in_one_object(const void *a, const void *b)
{
    Dl_info first;
    Dl_info second;
    return a && b && dladdr(a, &first) && dladdr(b, &second) && first.dli_fbase == second.dli_fbase;
}

bool lookup_is_in_loader(void *handle, const void *function)
{
    return in_one_object(function, lookup_quietly(handle, "zeLoaderInit"));
}

void *lookup_real(void *handle, enum symbol symbol)
{
    void *function = lookup_quietly(handle, symbols[symbol].name);
    if (!function || module_is_ours(function) ||
        in_one_object(function, lookup_quietly(RTLD_NEXT, LIBRARY_MARK)))
        return NULL;
    return function;
}

void lookup_fill(void *handle, enum library library, struct loader *found)
{
    for (enum symbol symbol = 0; symbol < SYMBOL_COUNT; symbol++)
        if (symbols[symbol].library == library && !found->real[symbol])
            found->real[symbol] = lookup_real(handle, symbol);
}

static void fill_from_module(const struct module *module, enum library library,
                             struct loader *found)
{
    void *handle = lookup_open_loaded(module->path);
    if (handle) {
        lookup_fill(handle, library, found);
        dlclose(handle);
    }
}

static void keep_loaded(const struct loader *found)
{
    struct module kept = {0};
    for (enum symbol symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
        const void *function = found->real[symbol];
        if (function && !module_holds(&kept, function) && module_find(function, &kept))
            (void)lookup_open_loaded(kept.path);
    }
}

enum lookup_scope lookup_for_caller(const void *caller, enum symbol symbol, bool keep,
                                    struct loader *found)
{
    const enum library library = symbols[symbol].library;
    lookup_fill(RTLD_NEXT, library, found);
    bool all_global = true;
    for (enum symbol other = 0; other < SYMBOL_COUNT; other++)
        all_global &= found->real[other] || symbols[other].library != library ||
                      !symbols[other].is_wrapped || (symbols[other].is_recent && other != symbol);

    /* RTLD_NEXT cannot see what an RTLD_LOCAL plugin is linked to; the plugin's own handle can.
     * After a tail call or through libffi the caller is someone else, and any copy has to do. */
    struct module module;
    if (!all_global && module_find(caller, &module))
        fill_from_module(&module, library, found);
    if (!all_global &&
        module_find_named(library == LIBRARY_LOADER ? "libze_loader" : "libsycl.so", &module))
        fill_from_module(&module, library, found);

    if (!found->real[symbol])
        return SCOPE_NONE;
    if (keep)
        keep_loaded(found);
    return all_global ? SCOPE_GLOBAL : SCOPE_LOCAL;
}
