/* Which driver and devices stand behind a context, and what they have answered. Most wrapped calls
 * name only the context. All but one take the state lock themselves. */
#pragma once

#include "common/core/call.h"
#include "live/loader.h"

/* `device` may be NULL. */
void contexts_add(ze_context_handle_t context, ze_driver_handle_t driver,
                  ze_device_handle_t device);
void contexts_remove(ze_context_handle_t context);

/* As driver_facts_find, which it needs only for a context that we did not see made. */
ze_driver_handle_t contexts_driver(const struct loader *loader, ze_context_handle_t context,
                                   ze_device_handle_t device);

/* Fills in the driver's answers about a call, and a Map's device. Hold the state lock; it is let go
 * while the driver is asked for what has not been remembered. */
void contexts_describe(const struct loader *loader, struct call *call);
