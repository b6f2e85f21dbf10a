/* The loader's table getters, which are all that some programs and static loaders use. */
#pragma once

#include "live/loader.h"

/* X(tag, name, the table's type) */
#define TABLE_GETTERS(X, tag)                                                                      \
    X(tag, zeGetVirtualMemProcAddrTable, ze_virtual_mem_dditable_t)                                \
    X(tag, zeGetPhysicalMemProcAddrTable, ze_physical_mem_dditable_t)                              \
    X(tag, zeGetContextProcAddrTable, ze_context_dditable_t)                                       \
    X(tag, zeGetMemProcAddrTable, ze_mem_dditable_t)                                               \
    X(tag, zeGetDriverProcAddrTable, ze_driver_dditable_t)                                         \
    X(tag, zeGetDeviceProcAddrTable, ze_device_dditable_t)

/* Calls the real getter, then puts our wrappers in the table. */
ze_result_t tables_get(const struct loader *loader, enum symbol getter, ze_api_version_t version,
                       void *table);

/* The same for a caller that is linked to the getter, as the loader itself is. */
ze_result_t tables_get_linked(const void *caller, enum symbol getter, ze_api_version_t version,
                              void *table);
