/* scopes DIR: dlsym must mean what it means without the library. Each lookup here depends on who
 * calls, so a hook that calls on instead of jumping fails. Needs no Level Zero. */
#include "scopes.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition))

static void fail(const char *condition)
{
    printf("failed: %s\n", condition);
    exit(1);
}

static void *open_in(const char *directory, const char *file)
{
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/%s", directory, file);
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    CHECK(handle);
    return handle;
}

static void check_absent(void *handle, const char *name)
{
    errno = EDOM;
    CHECK(dlsym(handle, name) == NULL);
    const char *error = dlerror();
    CHECK(error && strstr(error, name));
    CHECK(dlerror() == NULL);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    /* libfirst.so comes before libsecond.so, and both define `marker`. */
    const int *next = lookup_from_here(RTLD_NEXT, "marker");
    CHECK(next && *next == 2);
    const int *first = dlsym(RTLD_NEXT, "marker");
    CHECK(first && *first == 1 && dlerror() == NULL);

    void *plugin = open_in(argv[1], "plugin.so");
    __typeof__(lookup_from_here) *from_plugin =
        __extension__(__typeof__(from_plugin)) dlsym(plugin, "lookup_from_here");
    CHECK(from_plugin(RTLD_DEFAULT, "only_in_3"));
    check_absent(RTLD_DEFAULT, "only_in_3");

    /* We export these, but a program that probes for Level Zero must not find it. */
    check_absent(RTLD_DEFAULT, "zeVirtualMemReserve");
    check_absent(RTLD_NEXT, "zeContextCreate");
    check_absent(dlopen(NULL, RTLD_NOW), "zePhysicalMemCreate");
    check_absent(plugin, "zeVirtualMemMap");

    /* A driver has some of the loader's names, and is not to be wrapped. */
    Dl_info info;
    void *driver = open_in(argv[1], "driver.so");
    CHECK(dladdr(dlsym(driver, "zeVirtualMemQueryPageSize"), &info));
    CHECK(strstr(info.dli_fname, "driver.so"));

    void *loader = open_in(argv[1], "loader.so");
    errno = EDOM;
    __typeof__(zeVirtualMemQueryPageSize) *query =
        __extension__(__typeof__(query)) dlsym(loader, "zeVirtualMemQueryPageSize");
    CHECK(query && errno == EDOM && dlerror() == NULL);
    check_absent(loader, "zeVirtualMemReserve");
    size_t page = 0;
    CHECK(query(loader, driver, 1, &page) == ZE_RESULT_SUCCESS);
    printf("page %zu\n", page);
    return 0;
}
