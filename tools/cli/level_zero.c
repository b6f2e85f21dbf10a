/* Opens the loader or the simulator, and takes their functions. */
#include "cli/level_zero.h"

#include "base/memory.h"
#include "base/output.h"
#include "cli/installation.h"
#include "common/ask/listing.h"
#include "common/contract/calls.h"
#include "common/contract/settings.h"

#include <dlfcn.h>
#include <level_zero/ze_ddi.h>

#define MOST_LISTED 256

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

void level_zero_open_simulator(void)
{
    AUTO_FREE char *path = installation_library(SIMULATOR_FILE);
    void *simulator = dlopen(path, RTLD_NOW);
    if (!simulator)
        give_up("cannot open " SIMULATOR_FILE ": %s", dlerror());
#define X(name, table_name, type, entry)                                                           \
    ze_##type##_dditable_t table_of_##name;                                                        \
    FUNCTION(simulator, zeGet##table_name##ProcAddrTable)(ZE_API_VERSION_1_3, &table_of_##name);   \
    ZE(name) = table_of_##name.pfn##entry;
    FUNCTIONS(X)
#undef X
}

/* `parent` is a driver if it has no handle. */
static void add_children(struct gpu **gpus, size_t *gpu_count, struct gpu parent)
{
    ze_device_handle_t handles[MOST_LISTED];
    const uint32_t count =
        parent.handle
            ? listing_of_sub_devices(ZE(zeDeviceGetSubDevices), parent.handle, handles, MOST_LISTED)
            : listing_of_devices(ZE(zeDeviceGet), parent.driver, handles, MOST_LISTED);
    for (uint32_t i = 0; i < count; i++) {
        struct gpu gpu = {parent.driver,
                          parent.driver_version,
                          handles[i],
                          parent.handle != NULL,
                          label_of("%s.%u", parent.position.chars, i),
                          {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES}};
        ZE(zeDeviceGetProperties)(gpu.handle, &gpu.properties);
        gpu.properties.name[sizeof gpu.properties.name - 1] = '\0';
        APPEND(*gpus, *gpu_count) = gpu;
        add_children(gpus, gpu_count, gpu);
    }
}

size_t level_zero_list(struct gpu **gpus)
{
    ze_driver_handle_t drivers[MOST_LISTED];
    size_t gpu_count = 0;
    const ze_result_t result = ZE(zeInit)(0);
    const uint32_t count = result ? 0 : listing_of_drivers(ZE(zeDriverGet), drivers, MOST_LISTED);
    *gpus = NULL;
    for (uint32_t i = 0; i < count; i++) {
        ze_driver_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
        ZE(zeDriverGetProperties)(drivers[i], &properties);
        add_children(
            gpus, &gpu_count,
            (struct gpu){drivers[i], properties.driverVersion, .position = label_of("%u", i)});
    }
    if (gpu_count == 0)
        give_up("no Level Zero device (%s). Install Intel's GPU driver (libze-intel-gpu1) and "
                "check that you may open /dev/dri/renderD*, or use --sim, which needs no GPU",
                result == ZE_RESULT_SUCCESS ? "the drivers list none" : RESULT_NAME(result));
    return gpu_count;
}

ze_result_t level_zero_context(struct gpu *gpu, ze_context_handle_t *context)
{
    const ze_context_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    return ZE(zeContextCreateEx)(gpu->driver, &desc, 1, &gpu->handle, context);
}

/* The folder also has the libstdc++ that this loader needs. A test runs these very words. */
#define GET_LOADER                                                                                 \
    "`micromamba create -y -p ~/level-zero -c conda-forge level-zero && export "                   \
    "LD_LIBRARY_PATH=~/level-zero/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}` (conda and mamba "     \
    "take the same words)"

char *level_zero_loader_fault(bool has_failed)
{
    void *loader = dlopen(LOADER_FILE, RTLD_NOW);
    if (!loader)
        return must_format("no Level Zero loader can be loaded (%s). A program that uses Level "
                           "Zero needs one, even on the simulator, unless it brings its own. A "
                           "distribution's libze1 may be too old for SYCL, so get a new one: %s",
                           dlerror(), GET_LOADER);
    Dl_info file;
    const bool is_old = has_failed && !dlsym(loader, "zeInitDrivers");
    char *fault = is_old && dladdr(dlsym(loader, "zeInit"), &file)
                      ? must_format("the Level Zero loader is too old for SYCL 2025 and later, "
                                    "which crash in it or find no device (it is %s). If the "
                                    "program uses those, and brings no loader of its own, get a "
                                    "new one: %s",
                                    file.dli_fname, GET_LOADER)
                      : NULL;
    dlclose(loader);
    return fault;
}
