/* The real functions behind the wrappers, as one route to one library found them. */
#pragma once

#include "common/contract/calls.h"

#include <level_zero/loader/ze_loader.h>
#include <level_zero/ze_ddi.h>
#include <stdatomic.h>

#define SYCL_FUNCTION(signature) "_ZN4sycl3_V13ext6oneapi12experimental" signature
#define NAME_queue_malloc                                                                          \
    SYCL_FUNCTION("12async_mallocERKNS0_5queueENS0_3usm5allocEmRKNS0_6detail13code_locationE")
#define NAME_handler_malloc SYCL_FUNCTION("12async_mallocERNS0_7handlerENS0_3usm5allocEm")
#define NAME_queue_pool_malloc                                                                     \
    SYCL_FUNCTION("22async_malloc_from_poolERKNS0_5queueEmRKNS3_11memory_poolERKNS0_"              \
                  "6detail13code_locationE")
#define NAME_handler_pool_malloc                                                                   \
    SYCL_FUNCTION("22async_malloc_from_poolERNS0_7handlerEmRKNS3_11memory_poolE")

/* clang-format off */
/* X(tag, name, the table's type) */
#define TABLE_GETTERS(X, tag)                                                                      \
    X(tag, zeGetVirtualMemProcAddrTable, ze_virtual_mem_dditable_t)                                \
    X(tag, zeGetPhysicalMemProcAddrTable, ze_physical_mem_dditable_t)                              \
    X(tag, zeGetContextProcAddrTable, ze_context_dditable_t)                                       \
    X(tag, zeGetMemProcAddrTable, ze_mem_dditable_t)                                               \
    X(tag, zeGetDriverProcAddrTable, ze_driver_dditable_t)                                         \
    X(tag, zeGetDeviceProcAddrTable, ze_device_dditable_t)
/* X(tag, name, the argument that is the size). Each takes at most four words and returns one. */
#define ASYNC_MALLOCS(X, tag)                                                                      \
    X(tag, queue_malloc, c) X(tag, handler_malloc, c)                                              \
    X(tag, queue_pool_malloc, b) X(tag, handler_pool_malloc, b)
/* Only ever called by us. */
#define HELPER_SYMBOLS(X)                                                                          \
    X(zeDriverGet) X(zeDriverGetProperties) X(zeDeviceGet) X(zelLoaderGetVersions)                 \
    X(zeDriverGetDefaultContext) X(zeDeviceGetProperties) X(zeDeviceGetMemoryProperties) \
    X(zeDeviceGetSubDevices) X(zeDevicePciGetPropertiesExt)

enum symbol {
#define X(tag, id, name, ...) SYMBOL_##name,
    WRAPPED_CALLS(X, )
#undef X
#define X(tag, name, ...) SYMBOL_##name,
    TABLE_GETTERS(X, ) ASYNC_MALLOCS(X, )
#undef X
#define X(name) SYMBOL_##name,
    HELPER_SYMBOLS(X)
#undef X
    SYMBOL_COUNT
};
/* clang-format on */

struct loader {
    _Atomic(void *) real[SYMBOL_COUNT];
};

static inline void *loader_symbol(const struct loader *loader, enum symbol symbol)
{
    return atomic_load_explicit(&loader->real[symbol], memory_order_relaxed);
}

/* The real function, with its own type. */
#define REAL(loader, name) AS_FUNCTION(__typeof__(name) *, loader_symbol(loader, SYMBOL_##name))
