/* Contexts are followed, not recorded: a program that uses no virtual memory leaves no trace. */
#include "live/contexts.h"
#include "live/intercept.h"
#include "live/session.h"
#include "os/guest.h"

static ze_result_t follow(ze_result_t result, const ze_context_handle_t *context,
                          ze_driver_handle_t driver, ze_device_handle_t device)
{
    KEEP_ERRNO;
    if (result == ZE_RESULT_SUCCESS && context && session_is_active())
        contexts_add(*context, driver, device);
    return result;
}

INTERCEPT(zeContextCreate, ze_driver_handle_t driver, const ze_context_desc_t *desc,
          ze_context_handle_t *context)
{
    return follow(REAL(loader, zeContextCreate)(driver, desc, context), context, driver, NULL);
}

INTERCEPT(zeContextCreateEx, ze_driver_handle_t driver, const ze_context_desc_t *desc,
          uint32_t device_count, ze_device_handle_t *devices, ze_context_handle_t *context)
{
    const ze_result_t result =
        REAL(loader, zeContextCreateEx)(driver, desc, device_count, devices, context);
    const bool has_device = result == ZE_RESULT_SUCCESS && device_count && devices;
    return follow(result, context, driver, has_device ? devices[0] : NULL);
}

/* Intel's driver keeps a context's reservations and physical memory, so the ledger does too. */
INTERCEPT(zeContextDestroy, ze_context_handle_t context)
{
    const int caller_errno = errno;
    /* First, since another thread may be given the same handle before the driver returns. */
    if (session_is_active())
        contexts_remove(context);
    errno = caller_errno;
    return REAL(loader, zeContextDestroy)(context);
}
