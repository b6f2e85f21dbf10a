/* Opens the loader, the simulator or the library, and takes their functions. */
#include "cli/level_zero.h"
#include "cli/cli.h"

#include <dlfcn.h>

struct level_zero level_zero;

static void *function_named(void *library, const char *name)
{
    void *function = dlsym(library, name);
    if (!function)
        give_up(LOADER_FILE " has no %s; is it the Level Zero loader?", name);
    return function;
}

#define FUNCTION(library, name) AS_FUNCTION(__typeof__(name) *, function_named(library, #name))

void level_zero_open_loader(void)
{
    void *loader = dlopen(LOADER_FILE, RTLD_NOW);
    AUTO_FREE char *reason = must_copy(loader ? "" : dlerror());
    AUTO_FREE char *unpacked = loader ? NULL : installation_unpacked_loader();
    if (!loader && !(unpacked && (loader = dlopen(unpacked, RTLD_NOW))))
        give_up("cannot open the Level Zero loader (%s). Install libze1 (Debian, Ubuntu) or "
                "oneapi-level-zero (Fedora); --sim alone needs neither it nor a GPU",
                reason);
#define X(name, table_name, type, entry) ZE(name) = FUNCTION(loader, name);
    FUNCTIONS(X)
#undef X
}

static void *open_installed(const char *file, int flags)
{
    AUTO_FREE char *path = installation_library(file);
    void *library = dlopen(path, RTLD_NOW | flags);
    if (!library)
        give_up("cannot open %s: %s", file, dlerror());
    return library;
}

void level_zero_open_simulator(void)
{
    void *simulator = open_installed(SIMULATOR_FILE, RTLD_LOCAL);
#define X(name, table_name, type, entry)                                                           \
    ze_##type##_dditable_t table_of_##name;                                                        \
    FUNCTION(simulator, zeGet##table_name##ProcAddrTable)(ZE_API_VERSION_1_3, &table_of_##name);   \
    ZE(name) = table_of_##name.pfn##entry;
    FUNCTIONS(X)
#undef X
}

static void *or_else(void *function, void *fallback)
{
    return function ? function : fallback;
}

void level_zero_open_library(void)
{
    if (dlsym(RTLD_DEFAULT, "zealign_version")) /* it is preloaded, and has wrapped them already */
        return;
    void *library = open_installed(LIBRARY_FILE, RTLD_GLOBAL);
#define X(name, table_name, type, entry)                                                           \
    ZE(name) =                                                                                     \
        AS_FUNCTION(__typeof__(name) *, or_else(dlsym(library, #name), AS_POINTER(ZE(name))));
    FUNCTIONS(X)
#undef X
}

char *level_zero_loader_fault(bool has_failed)
{
    void *loader = dlopen(LOADER_FILE, RTLD_NOW);
    if (!loader)
        return must_format("no Level Zero loader can be loaded (%s). The simulator is a driver, "
                           "and needs one: install libze1, or name its folder in LD_LIBRARY_PATH",
                           dlerror());
    const bool is_old = has_failed && !dlsym(loader, "zeInitDrivers");
    dlclose(loader);
    return is_old ? must_copy(
                        "the Level Zero loader is too old for SYCL 2025 and later, which crash in "
                        "it or find no device. Name the folder of 1.21 or newer in LD_LIBRARY_PATH")
                  : NULL;
}
