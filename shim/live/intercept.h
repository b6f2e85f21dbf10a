/* The wrappers' bodies. Each takes the real functions and the return address first, then the
 * caller's arguments. */
#pragma once

#include "live/loader.h"
#include "os/thread.h"

/* X(tag, name, parameters, arguments); `tag` is passed through. */
#define INTERCEPTED(X, tag)                                                                        \
    X(tag, zeVirtualMemQueryPageSize,                                                              \
      (ze_context_handle_t context, ze_device_handle_t device, size_t size, size_t * page_size),   \
      (context, device, size, page_size))                                                          \
    X(tag, zeVirtualMemReserve,                                                                    \
      (ze_context_handle_t context, const void *hint, size_t size, void **address),                \
      (context, hint, size, address))                                                              \
    X(tag, zePhysicalMemCreate,                                                                    \
      (ze_context_handle_t context, ze_device_handle_t device, ze_physical_mem_desc_t * desc,      \
       ze_physical_mem_handle_t * physical),                                                       \
      (context, device, desc, physical))                                                           \
    X(tag, zeVirtualMemMap,                                                                        \
      (ze_context_handle_t context, const void *address, size_t size,                              \
       ze_physical_mem_handle_t physical, size_t offset, ze_memory_access_attribute_t access),     \
      (context, address, size, physical, offset, access))                                          \
    X(tag, zeVirtualMemUnmap, (ze_context_handle_t context, const void *address, size_t size),     \
      (context, address, size))                                                                    \
    X(tag, zeVirtualMemFree, (ze_context_handle_t context, const void *address, size_t size),      \
      (context, address, size))                                                                    \
    X(tag, zePhysicalMemDestroy, (ze_context_handle_t context, ze_physical_mem_handle_t physical), \
      (context, physical))                                                                         \
    X(tag, zeVirtualMemSetAccessAttribute,                                                         \
      (ze_context_handle_t context, const void *address, size_t size,                              \
       ze_memory_access_attribute_t access),                                                       \
      (context, address, size, access))                                                            \
    X(tag, zeVirtualMemGetAccessAttribute,                                                         \
      (ze_context_handle_t context, const void *address, size_t size,                              \
       ze_memory_access_attribute_t *access, size_t *extent),                                      \
      (context, address, size, access, extent))                                                    \
    X(tag, zeMemAllocDevice,                                                                       \
      (ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc, size_t size,           \
       size_t alignment, ze_device_handle_t device, void **address),                               \
      (context, desc, size, alignment, device, address))                                           \
    X(tag, zeMemAllocShared,                                                                       \
      (ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc,                        \
       const ze_host_mem_alloc_desc_t *host_desc, size_t size, size_t alignment,                   \
       ze_device_handle_t device, void **address),                                                 \
      (context, desc, host_desc, size, alignment, device, address))                                \
    X(tag, zeMemAllocHost,                                                                         \
      (ze_context_handle_t context, const ze_host_mem_alloc_desc_t *desc, size_t size,             \
       size_t alignment, void **address),                                                          \
      (context, desc, size, alignment, address))                                                   \
    X(tag, zeMemFree, (ze_context_handle_t context, void *address), (context, address))            \
    X(tag, zeMemFreeExt,                                                                           \
      (ze_context_handle_t context, const ze_memory_free_ext_desc_t *desc, void *address),         \
      (context, desc, address))                                                                    \
    X(tag, zeContextCreate,                                                                        \
      (ze_driver_handle_t driver, const ze_context_desc_t *desc, ze_context_handle_t *context),    \
      (driver, desc, context))                                                                     \
    X(tag, zeContextCreateEx,                                                                      \
      (ze_driver_handle_t driver, const ze_context_desc_t *desc, uint32_t device_count,            \
       ze_device_handle_t *devices, ze_context_handle_t *context),                                 \
      (driver, desc, device_count, devices, context))                                              \
    X(tag, zeContextDestroy, (ze_context_handle_t context), (context))

#define INTERCEPTION const struct loader *loader, const void *caller __attribute__((unused))
#define CALLER __builtin_extract_return_addr(__builtin_return_address(0))
#define UNPACK(...) __VA_ARGS__

#define DECLARE(tag, name, parameters, arguments)                                                  \
    ze_result_t intercept_##name(INTERCEPTION, UNPACK parameters);
INTERCEPTED(DECLARE, )
#undef DECLARE

/* Set while this thread is inside one of SYCL's async_malloc functions. */
struct async_malloc_scope {
    bool active;
    size_t size;
};
extern THREAD_LOCAL struct async_malloc_scope async_malloc_scope;
