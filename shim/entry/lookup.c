#include "entry/lookup.h"

#include "os/modules.h"

#include <dlfcn.h>

/* clang-format off */
const char *const symbol_names[SYMBOL_COUNT] = {
#define X(id, name) #name,
    RECORDED_CALLS(X)
#undef X
#define X(name) #name,
    CONTEXT_SYMBOLS(X) TABLE_SYMBOLS(X) HELPER_SYMBOLS(X)
#undef X
#define X(name) (NAME_##name),
    SYCL_SYMBOLS(X)
#undef X
};
/* clang-format on */

void *lookup_quietly(void *handle, const char *name)
{
    void *found = lookup_plain(handle, name);
    if (!found)
        (void)dlerror();
    return found;
}

struct symbol_range lookup_family(enum symbol symbol)
{
    return symbol < SYMBOL_FIRST_SYCL ? (struct symbol_range){0, SYMBOL_FIRST_SYCL}
                                      : (struct symbol_range){SYMBOL_FIRST_SYCL, SYMBOL_COUNT};
}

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
    void *function = lookup_quietly(handle, symbol_names[symbol]);
    if (!function || module_is_ours(function) ||
        in_one_object(function, lookup_quietly(RTLD_NEXT, LIBRARY_MARK)))
        return NULL;
    return function;
}

void *lookup_open_loaded(const char *path)
{
    void *handle = path[0] ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!handle)
        (void)dlerror();
    return handle;
}

static void fill_from(void *handle, struct symbol_range family, struct loader *found)
{
    for (enum symbol symbol = family.first; symbol < family.end; symbol++)
        if (!found->real[symbol])
            found->real[symbol] = lookup_real(handle, symbol);
}

static void fill_from_module(const struct module *module, struct symbol_range family,
                             struct loader *found)
{
    void *handle = lookup_open_loaded(module->path);
    if (handle) {
        fill_from(handle, family, found);
        dlclose(handle);
    }
}

static void keep_loaded(struct symbol_range family, const struct loader *found)
{
    struct module kept = {0};
    for (enum symbol symbol = family.first; symbol < family.end; symbol++) {
        const void *function = found->real[symbol];
        if (function && !module_holds(&kept, function) && module_find(function, &kept))
            (void)lookup_open_loaded(kept.path);
    }
}

enum lookup_scope lookup_for_caller(const void *caller, enum symbol symbol, bool keep,
                                    struct loader *found)
{
    const struct symbol_range family = lookup_family(symbol);
    fill_from(RTLD_NEXT, family, found);
    bool all_global = true;
    for (enum symbol other = family.first; other < family.end; other++)
        all_global &= found->real[other] != NULL;

    /* RTLD_NEXT cannot see what an RTLD_LOCAL plugin is linked to; the plugin's own handle can.
     * After a tail call or through libffi the caller is someone else, and any copy has to do. */
    struct module module;
    if (!all_global && module_find(caller, &module))
        fill_from_module(&module, family, found);
    if (!all_global &&
        module_find_named(symbol < SYMBOL_FIRST_SYCL ? "libze_loader" : "libsycl.so", &module))
        fill_from_module(&module, family, found);

    if (!found->real[symbol])
        return SCOPE_NONE;
    if (keep)
        keep_loaded(family, found);
    return all_global ? SCOPE_GLOBAL : SCOPE_LOCAL;
}
