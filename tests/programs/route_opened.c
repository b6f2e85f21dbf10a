/* Opens $LOADER, or libze_loader.so.1, and reaches it by $ROUTE:
 *   (none)    dlsym on its handle
 *   global    RTLD_GLOBAL, then dlsym with RTLD_DEFAULT
 *   tables    its getters alone, never initialising its exported functions, as static loaders
 *             1.21.1 to 1.21.8 do
 *   both      the getters, then dlsym over each entry, as SYCL 2025.2 and later do */
#include "route.h"

#include <dlfcn.h>

static void *loader;

static void *find(const char *name)
{
    void *function = dlsym(route_is("global") ? RTLD_DEFAULT : loader, name);
    REQUIRE(function && !dlerror());
    return function;
}

#define FIND(name) AS_FUNCTION(__typeof__(name) *, find(#name))

static void take_tables(void)
{
    MUST(AS_FUNCTION(ze_result_t(*)(void), find("zeLoaderInit"))());
#define X(name, getter, table, member)                                                             \
    FROM_TABLE(name, FIND(zeGet##getter##ProcAddrTable), table, member)
    TEST_FUNCTIONS(X)
#undef X
}

void api_connect(void)
{
    const char *path = getenv("LOADER");
    loader = dlopen(path ? path : "libze_loader.so.1",
                    RTLD_NOW | (route_is("global") ? RTLD_GLOBAL : RTLD_LOCAL));
    REQUIRE(loader);
    if (route_is("tables") || route_is("both"))
        take_tables();
    if (route_is("tables"))
        return;
#define X(name, getter, table, member) api.name = FIND(name);
    TEST_FUNCTIONS(X)
#undef X
}

void api_disconnect(void)
{
    api = (struct api){0};
    REQUIRE(dlclose(loader) == 0);
}
