/* Just enough to be taken for a loader, on any architecture; without IS_LOADER, for a driver. */
#include <level_zero/ze_api.h>

#ifdef IS_LOADER
const int zeLoaderInit = 1;
#endif

ze_result_t zeVirtualMemQueryPageSize(ze_context_handle_t context, ze_device_handle_t device,
                                      size_t size, size_t *page)
{
    (void)context, (void)device;
    *page = size >= 3000 ? 4096 : 16; /* unlike any real card: the library must ask */
    return ZE_RESULT_SUCCESS;
}
