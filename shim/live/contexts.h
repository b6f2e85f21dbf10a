/* Which driver and devices stand behind a context, and what they have answered. Most wrapped calls
 * name only the context. */
#pragma once

#include "common/driver/facts.h"
#include "os/loader.h"

/* Hold no lock. `device` may be NULL. */
void contexts_add(ze_context_handle_t context, ze_driver_handle_t driver,
                  ze_device_handle_t device);
void contexts_remove(ze_context_handle_t context);
uint32_t contexts_driver_version(const struct loader *loader, ze_context_handle_t context,
                                 ze_device_handle_t device);

/* Fills in `facts`, and asks the driver for what has not been remembered. */
void contexts_gather(const struct loader *loader, const struct call *call, struct facts *facts);
