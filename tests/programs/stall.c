/* stall.so is preloaded behind the library. It stops a thread on its way into or out of the driver,
 * as the scheduler might, by calling the host's `stall` there. */
#include <dlfcn.h>
#include <level_zero/ze_api.h>
#include <stdbool.h>

/* The host exports this. `has_returned` is false before the driver sees the call. */
void stall(const char *call, bool has_returned);

#define STALLED(name, parameters, arguments)                                                       \
    ze_result_t name parameters                                                                    \
    {                                                                                              \
        __typeof__(name) *next = __extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name);        \
        stall(#name, false);                                                                       \
        const ze_result_t result = next arguments;                                                 \
        stall(#name, true);                                                                        \
        return result;                                                                             \
    }

STALLED(zeMemAllocDevice,
        (ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc, size_t size,
         size_t alignment, ze_device_handle_t device, void **address),
        (context, desc, size, alignment, device, address))
STALLED(zeMemFree, (ze_context_handle_t context, void *address), (context, address))
STALLED(zePhysicalMemCreate,
        (ze_context_handle_t context, ze_device_handle_t device, ze_physical_mem_desc_t *desc,
         ze_physical_mem_handle_t *physical),
        (context, device, desc, physical))
STALLED(zePhysicalMemDestroy, (ze_context_handle_t context, ze_physical_mem_handle_t physical),
        (context, physical))
