/* Puts our wrappers in the tables that a getter has filled. */
#include "entry/tables.h"
#include "entry/bindings.h"
#include "entry/lookup.h"
#include "live/session.h"
#include "os/guest.h"
#include "os/modules.h"
#include "os/plain_lookup.h"

#define SLOT(table, member) offsetof(ze_##table##_dditable_t, pfn##member)
/* For a member that the oldest supported headers lack. */
#define SLOT_AFTER(table, member, distance) (SLOT(table, member) + (distance) * sizeof(void *))
#define ENTRY(tag, id, name, table, slot, since, ...)                                              \
    {SYMBOL_zeGet##table##ProcAddrTable, SYMBOL_##name, slot, ZE_MAKE_VERSION(1, since)},
#define NOTED(name, table, slot) ENTRY(, , name, table, slot, 0, )

/* The driver and device entries are only noted: a program that uses tables alone may never have
 * initialised the loader's exported functions. */
static const struct {
    enum symbol getter;
    enum symbol symbol;
    size_t offset;
    uint32_t since; /* the table of an older caller ends before this entry */
} entries[] = {
    /* clang-format off */
    WRAPPED_CALLS(ENTRY, )
    NOTED(zeDriverGet, Driver, SLOT(driver, Get))
    NOTED(zeDriverGetProperties, Driver, SLOT(driver, GetProperties))
    NOTED(zeDeviceGet, Device, SLOT(device, Get))
    NOTED(zeDeviceGetSubDevices, Device, SLOT(device, GetSubDevices))
    NOTED(zeDeviceGetProperties, Device, SLOT(device, GetProperties))
    NOTED(zeDeviceGetMemoryProperties, Device, SLOT(device, GetMemoryProperties))
    ENTRY(, , zeDevicePciGetPropertiesExt, Device, SLOT(device, PciGetPropertiesExt), 3, )
    /* clang-format on */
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

    KEEP_ERRNO;
    /* Keyed by a function that only the loader has: the getter may be another hook's wrapper. */
    const void *witness = loader_symbol(loader, SYMBOL_zelLoaderGetVersions);
    /* No table of ours has this one, and the exported function may never have been initialised. */
    struct loader usable = *loader;
    usable.real[SYMBOL_zeDriverGetDefaultContext] = NULL;
    struct binding *binding = binding_with(ROUTE_TABLES, SYMBOL_zelLoaderGetVersions, witness);
    if (!binding)
        binding = binding_for(ROUTE_TABLES, witness, &usable);
    for (size_t i = 0; binding && i < COUNT_OF(entries); i++) {
        if (entries[i].getter != getter || (uint32_t)version < entries[i].since)
            continue;
        void *function;
        memcpy(&function, (char *)table + entries[i].offset, sizeof function);
        function = binding_wrap(binding, entries[i].symbol, function);
        memcpy((char *)table + entries[i].offset, &function, sizeof function);
    }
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
