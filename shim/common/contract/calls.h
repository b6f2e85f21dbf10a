/* The wrapped Level Zero calls, and the words for their arguments and results. */
#pragma once

#include "common/base/text.h"

#include <level_zero/ze_api.h>

/* What the oldest supported headers lack: a flag, and the members of a structure. */
#define PHYSICAL_MEMORY_ON_HOST 2U
struct _ze_physical_mem_properties_t; /* NOLINT(*-reserved-identifier,cert-dcl*) */
struct physical_properties {
    ze_structure_type_t stype;
    void *next;
    uint64_t id, size;
};

/* One row for each call: X(tag, id, name, table, slot, since, parameters, arguments). `tag` is
 * passed through. The loader's zeGet<table>ProcAddrTable has the call at `slot`, from version
 * 1.<since> of the API on. shim/live has an INTERCEPT function for each row. */
/* clang-format off */
#define WRAPPED_CALLS(X, tag)                                                                      \
    X(tag, QUERY, zeVirtualMemQueryPageSize, VirtualMem, SLOT(virtual_mem, QueryPageSize), 0,      \
      (ze_context_handle_t context, ze_device_handle_t device, size_t size, size_t *page_size),    \
      (context, device, size, page_size))                                                          \
    X(tag, RESERVE, zeVirtualMemReserve, VirtualMem, SLOT(virtual_mem, Reserve), 0,                \
      (ze_context_handle_t context, const void *hint, size_t size, void **address),                \
      (context, hint, size, address))                                                              \
    X(tag, CREATE, zePhysicalMemCreate, PhysicalMem, SLOT(physical_mem, Create), 0,                \
      (ze_context_handle_t context, ze_device_handle_t device, ze_physical_mem_desc_t *desc,       \
       ze_physical_mem_handle_t *physical), (context, device, desc, physical))                     \
    X(tag, MAP, zeVirtualMemMap, VirtualMem, SLOT(virtual_mem, Map), 0,                            \
      (ze_context_handle_t context, const void *address, size_t size,                              \
       ze_physical_mem_handle_t physical, size_t offset, ze_memory_access_attribute_t access),     \
      (context, address, size, physical, offset, access))                                          \
    X(tag, UNMAP, zeVirtualMemUnmap, VirtualMem, SLOT(virtual_mem, Unmap), 0,                      \
      (ze_context_handle_t context, const void *address, size_t size), (context, address, size))   \
    X(tag, FREE, zeVirtualMemFree, VirtualMem, SLOT(virtual_mem, Free), 0,                         \
      (ze_context_handle_t context, const void *address, size_t size), (context, address, size))   \
    X(tag, DESTROY, zePhysicalMemDestroy, PhysicalMem, SLOT(physical_mem, Destroy), 0,             \
      (ze_context_handle_t context, ze_physical_mem_handle_t physical), (context, physical))       \
    X(tag, SET_ACCESS, zeVirtualMemSetAccessAttribute, VirtualMem,                                 \
      SLOT(virtual_mem, SetAccessAttribute), 0,                                                    \
      (ze_context_handle_t context, const void *address, size_t size,                              \
       ze_memory_access_attribute_t access), (context, address, size, access))                     \
    X(tag, GET_ACCESS, zeVirtualMemGetAccessAttribute, VirtualMem,                                 \
      SLOT(virtual_mem, GetAccessAttribute), 0,                                                    \
      (ze_context_handle_t context, const void *address, size_t size,                              \
       ze_memory_access_attribute_t *access, size_t *extent),                                      \
      (context, address, size, access, extent))                                                    \
    /* The rest are recorded only where they have a finding. */                                    \
    X(tag, ALLOC_DEVICE, zeMemAllocDevice, Mem, SLOT(mem, AllocDevice), 0,                         \
      (ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc, size_t size,           \
       size_t alignment, ze_device_handle_t device, void **address),                               \
      (context, desc, size, alignment, device, address))                                           \
    X(tag, ALLOC_SHARED, zeMemAllocShared, Mem, SLOT(mem, AllocShared), 0,                         \
      (ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc,                        \
       const ze_host_mem_alloc_desc_t *host_desc, size_t size, size_t alignment,                   \
       ze_device_handle_t device, void **address),                                                 \
      (context, desc, host_desc, size, alignment, device, address))                                \
    X(tag, ALLOC_HOST, zeMemAllocHost, Mem, SLOT(mem, AllocHost), 0,                               \
      (ze_context_handle_t context, const ze_host_mem_alloc_desc_t *desc, size_t size,             \
       size_t alignment, void **address), (context, desc, size, alignment, address))               \
    X(tag, MEM_FREE, zeMemFree, Mem, SLOT(mem, Free), 0,                                           \
      (ze_context_handle_t context, void *address), (context, address))                            \
    X(tag, MEM_FREE_EXT, zeMemFreeExt, Mem, SLOT(mem, FreeExt), 3,                                 \
      (ze_context_handle_t context, const ze_memory_free_ext_desc_t *desc, void *address),         \
      (context, desc, address))                                                                    \
    X(tag, ADDRESS_RANGE, zeMemGetAddressRange, Mem, SLOT(mem, GetAddressRange), 0,                \
      (ze_context_handle_t context, const void *address, void **base, size_t *size),               \
      (context, address, base, size))                                                              \
    X(tag, ALLOC_PROPERTIES, zeMemGetAllocProperties, Mem, SLOT(mem, GetAllocProperties), 0,       \
      (ze_context_handle_t context, const void *address,                                           \
       ze_memory_allocation_properties_t *properties, ze_device_handle_t *device),                 \
      (context, address, properties, device))                                                      \
    X(tag, PHYSICAL_PROPERTIES, zePhysicalMemGetProperties, PhysicalMem,                           \
      SLOT_AFTER(physical_mem, Destroy, 1), 15,                                                    \
      (ze_context_handle_t context, ze_physical_mem_handle_t physical,                             \
       struct _ze_physical_mem_properties_t *properties), (context, physical, properties))         \
    X(tag, IPC_HANDLE, zeMemGetIpcHandle, Mem, SLOT(mem, GetIpcHandle), 0,                         \
      (ze_context_handle_t context, const void *address, ze_ipc_mem_handle_t *handle),             \
      (context, address, handle))                                                                  \
    X(tag, IPC_HANDLE_WITH, zeMemGetIpcHandleWithProperties, Mem, SLOT_AFTER(mem, FreeExt, 3), 15, \
      (ze_context_handle_t context, const void *address, void *next, ze_ipc_mem_handle_t *handle), \
      (context, address, next, handle))                                                            \
    X(tag, IPC_OPEN, zeMemOpenIpcHandle, Mem, SLOT(mem, OpenIpcHandle), 0,                         \
      (ze_context_handle_t context, ze_device_handle_t device, ze_ipc_mem_handle_t handle,         \
       ze_ipc_memory_flags_t flags, void **address), (context, device, handle, flags, address))    \
    X(tag, IPC_CLOSE, zeMemCloseIpcHandle, Mem, SLOT(mem, CloseIpcHandle), 0,                      \
      (ze_context_handle_t context, const void *address), (context, address))                      \
    X(tag, IPC_PUT, zeMemPutIpcHandle, Mem, SLOT_AFTER(mem, FreeExt, 1), 6,                        \
      (ze_context_handle_t context, ze_ipc_mem_handle_t handle), (context, handle))                \
    X(tag, EXTENSION, zeDriverGetExtensionFunctionAddress, Driver,                                 \
      SLOT(driver, GetExtensionFunctionAddress), 1,                                                \
      (ze_driver_handle_t driver, const char *name, void **function), (driver, name, function))    \
    X(tag, MAKE_RESIDENT, zeContextMakeMemoryResident, Context,                                    \
      SLOT(context, MakeMemoryResident), 0,                                                        \
      (ze_context_handle_t context, ze_device_handle_t device, void *address, size_t size),        \
      (context, device, address, size))                                                            \
    X(tag, EVICT, zeContextEvictMemory, Context, SLOT(context, EvictMemory), 0,                    \
      (ze_context_handle_t context, ze_device_handle_t device, void *address, size_t size),        \
      (context, device, address, size))                                                            \
    X(tag, CONTEXT_CREATE, zeContextCreate, Context, SLOT(context, Create), 0,                     \
      (ze_driver_handle_t driver, const ze_context_desc_t *desc, ze_context_handle_t *context),    \
      (driver, desc, context))                                                                     \
    X(tag, CONTEXT_CREATE_EX, zeContextCreateEx, Context, SLOT(context, CreateEx), 1,              \
      (ze_driver_handle_t driver, const ze_context_desc_t *desc, uint32_t device_count,            \
       ze_device_handle_t *devices, ze_context_handle_t *context),                                 \
      (driver, desc, device_count, devices, context))                                              \
    X(tag, CONTEXT_DESTROY, zeContextDestroy, Context, SLOT(context, Destroy), 0,                  \
      (ze_context_handle_t context), (context))
/* clang-format on */

/* The oldest headers do not declare them all. */
#define X(tag, id, name, table, slot, since, parameters, arguments)                                \
    ZE_APIEXPORT ze_result_t name parameters; /* NOLINT(readability-*) */
WRAPPED_CALLS(X, )
#undef X

enum call_id {
#define X(tag, id, ...) CALL_##id,
    WRAPPED_CALLS(X, )
#undef X
    CALL_COUNT
};

/* Sets of calls. */
#define CALL_BIT(id) (1U << (id))
#define ON(name) CALL_BIT(CALL_##name)

static inline bool call_is(enum call_id id, unsigned calls)
{
    return CALL_BIT(id) & calls;
}

#define MAKING_CALLS (ON(RESERVE) | ON(CREATE) | ON(MAP)) /* each makes an object */
#define SIZED_CALLS (MAKING_CALLS | ON(UNMAP))
#define ALLOC_CALLS (ON(ALLOC_DEVICE) | ON(ALLOC_SHARED) | ON(ALLOC_HOST))
#define ORDINARY_CALLS (ALLOC_CALLS | ON(MAKE_RESIDENT))
#define MEM_FREE_CALLS (ON(MEM_FREE) | ON(MEM_FREE_EXT))
/* These can hand the memory at an address to another process. */
#define EXPORT_CALLS (ON(ALLOC_PROPERTIES) | ON(IPC_HANDLE) | ON(IPC_HANDLE_WITH))
/* Programs call these to find out whether a pointer is the driver's, and so expect failures. */
#define PROBE_CALLS (ON(ADDRESS_RANGE) | ON(ALLOC_PROPERTIES))
#define ALL_CALLS (CALL_BIT(CALL_COUNT) - 1)

static inline bool call_has_size(enum call_id id)
{
    return !call_is(id, ON(DESTROY) | ON(PHYSICAL_PROPERTIES) | MEM_FREE_CALLS | EXPORT_CALLS);
}

extern const char *const call_names[CALL_COUNT];

/* The enumerator's name, or the number in hex if it has none. */
struct label result_label(ze_result_t result);
#define RESULT_NAME(result) ((result) ? result_label(result).chars : "ZE_RESULT_SUCCESS")

/* The reverse; ZE_RESULT_ERROR_UNKNOWN for a name of a later release. */
ze_result_t result_named(const char *label);

/* The specification numbers the attributes from 0, without gaps. */
#define ACCESS_COUNT 3U
extern const char *const access_names[ACCESS_COUNT];

static inline bool access_is_valid(ze_memory_access_attribute_t access)
{
    return (unsigned)access < ACCESS_COUNT;
}

static inline const char *access_name(ze_memory_access_attribute_t access)
{
    return access_is_valid(access) ? access_names[access] : "invalid";
}

/* The structure of this type in a pNext chain, or NULL. */
void *chain_find(const void *next, ze_structure_type_t type);

/* As Intel packs it: "1.3.39122". The reverse gives 0 for other text. */
#define VERSION_NAME(version)                                                                      \
    LABEL("%u.%u.%u", (version) >> 24, (version) >> 16 & 0xff, (version)&0xffff)
uint32_t driver_version_from(const char *text);
