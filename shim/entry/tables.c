#include "entry/tables.h"

#include "entry/bindings.h"
#include "entry/lookup.h"
#include "live/session.h"
#include "os/modules.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#define ENTRY(getter, table, member, name)                                                         \
    {                                                                                              \
        SYMBOL_zeGet##getter##ProcAddrTable, SYMBOL_##name,                                        \
            offsetof(ze_##table##_dditable_t, member)                                              \
    }

/* The driver and device entries are only noted: a program that uses tables alone may never have
 * initialised the loader's exported functions. */
static const struct {
    enum symbol getter;
    enum symbol symbol;
    size_t offset;
} entries[] = {
    ENTRY(VirtualMem, virtual_mem, pfnQueryPageSize, zeVirtualMemQueryPageSize),
    ENTRY(VirtualMem, virtual_mem, pfnReserve, zeVirtualMemReserve),
    ENTRY(VirtualMem, virtual_mem, pfnMap, zeVirtualMemMap),
    ENTRY(VirtualMem, virtual_mem, pfnUnmap, zeVirtualMemUnmap),
    ENTRY(VirtualMem, virtual_mem, pfnFree, zeVirtualMemFree),
    ENTRY(VirtualMem, virtual_mem, pfnSetAccessAttribute, zeVirtualMemSetAccessAttribute),
    ENTRY(VirtualMem, virtual_mem, pfnGetAccessAttribute, zeVirtualMemGetAccessAttribute),
    ENTRY(PhysicalMem, physical_mem, pfnCreate, zePhysicalMemCreate),
    ENTRY(PhysicalMem, physical_mem, pfnDestroy, zePhysicalMemDestroy),
    ENTRY(Context, context, pfnCreate, zeContextCreate),
    ENTRY(Context, context, pfnCreateEx, zeContextCreateEx),
    ENTRY(Context, context, pfnDestroy, zeContextDestroy),
    ENTRY(Mem, mem, pfnAllocDevice, zeMemAllocDevice),
    ENTRY(Mem, mem, pfnAllocShared, zeMemAllocShared),
    ENTRY(Mem, mem, pfnAllocHost, zeMemAllocHost),
    ENTRY(Mem, mem, pfnFree, zeMemFree),
    ENTRY(Mem, mem, pfnFreeExt, zeMemFreeExt),
    ENTRY(Driver, driver, pfnGet, zeDriverGet),
    ENTRY(Driver, driver, pfnGetProperties, zeDriverGetProperties),
    ENTRY(Device, device, pfnGet, zeDeviceGet),
    ENTRY(Device, device, pfnGetProperties, zeDeviceGetProperties),
    ENTRY(Device, device, pfnGetMemoryProperties, zeDeviceGetMemoryProperties),
};

static ze_result_t call_getter(void *getter, ze_api_version_t version, void *table)
{
    return AS_FUNCTION(ze_result_t(*)(ze_api_version_t, void *), getter)(version, table);
}

ze_result_t tables_get(const struct loader *loader, enum symbol getter, ze_api_version_t version,
                       void *table)
{
    const ze_result_t result = call_getter(loader_symbol(loader, getter), version, table);
    if (result != ZE_RESULT_SUCCESS || !table || !session_is_active())
        return result;

    const int saved_errno = errno;
    /* Keyed by a function that only the loader has: the getter may be another hook's wrapper. */
    const void *witness = loader_symbol(loader, SYMBOL_zelLoaderGetVersions);
    /* No table of ours has this one, and the exported function may never have been initialised. */
    struct loader usable = *loader;
    usable.real[SYMBOL_zeDriverGetDefaultContext] = NULL;
    struct binding *binding = binding_for(ROUTE_TABLES, witness, &usable);
    for (size_t i = 0; binding && i < COUNT_OF(entries); i++) {
        /* Two came later, and an older caller's table ends before them. */
        if (entries[i].getter != getter ||
            (entries[i].symbol == SYMBOL_zeContextCreateEx && version < ZE_API_VERSION_1_1) ||
            (entries[i].symbol == SYMBOL_zeMemFreeExt && version < ZE_API_VERSION_1_3))
            continue;
        void *function;
        memcpy(&function, (char *)table + entries[i].offset, sizeof function);
        function = binding_wrap(binding, entries[i].symbol, function);
        memcpy((char *)table + entries[i].offset, &function, sizeof function);
    }
    errno = saved_errno;
    return result;
}

/* Loaders, layers and drivers all define the getters, and call them to fill tables of their own. */
static bool defines(const void *caller, enum symbol getter)
{
    struct module module;
    void *handle = module_find(caller, &module) ? lookup_open_loaded(module.path) : NULL;
    if (!handle)
        return false;
    const bool found = module_holds(&module, lookup_quietly(handle, symbols[getter].name));
    dlclose(handle);
    return found;
}

ze_result_t tables_get_linked(const void *caller, enum symbol getter, ze_api_version_t version,
                              void *table)
{
    const int saved_errno = errno;
    struct loader loader = {{NULL}};
    const bool exists = lookup_for_caller(caller, getter, false, &loader) != SCOPE_NONE;
    const bool is_internal = exists && defines(caller, getter);
    errno = saved_errno;
    if (!exists)
        return ZE_RESULT_ERROR_UNINITIALIZED;
    return is_internal ? call_getter(loader_symbol(&loader, getter), version, table)
                       : tables_get(&loader, getter, version, table);
}
