/* The wrappers' bodies. Each takes the real functions first, then the caller's arguments. */
#pragma once

#include "loader.h"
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
    X(tag, zeContextCreate,                                                                        \
      (ze_driver_handle_t driver, const ze_context_desc_t *desc, ze_context_handle_t *context),    \
      (driver, desc, context))                                                                     \
    X(tag, zeContextCreateEx,                                                                      \
      (ze_driver_handle_t driver, const ze_context_desc_t *desc, uint32_t device_count,            \
       ze_device_handle_t *devices, ze_context_handle_t *context),                                 \
      (driver, desc, device_count, devices, context))                                              \
    X(tag, zeContextDestroy, (ze_context_handle_t context), (context))

#define UNPACK(...) __VA_ARGS__

#define DECLARE(tag, name, parameters, arguments)                                                  \
    ze_result_t intercept_##name(const struct loader *loader, UNPACK parameters);
INTERCEPTED(DECLARE, )
#undef DECLARE

/* A bit for each call_id that this thread is passing on. A static loader in the program, or
 * another preload, can send that same call through us again; it is recorded only once. */
extern THREAD_LOCAL unsigned calls_in_flight;

/* Set while this thread is inside one of SYCL's async_malloc functions. */
struct async_malloc_scope {
    bool active;
    size_t size;
};
extern THREAD_LOCAL struct async_malloc_scope async_malloc_scope;
