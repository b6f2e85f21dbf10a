/* Which driver and devices stand behind a context, and what they have answered. Most wrapped calls
 * name only the context. All but one take the state lock themselves. */
#pragma once

#include "common/core/accounts.h"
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

/* driver_facts.c */

/* The driver of a context that we did not see made, such as a default one. `device` is one that is
 * used with it, or NULL. Gives NULL rather than guess between two drivers. Each driver that it
 * looks at is named in the log. */
ze_driver_handle_t driver_facts_find(const struct loader *loader, ze_context_handle_t context,
                                     ze_device_handle_t device);

/* These give 0 where they get no answer. The first names the driver in the log. */
uint32_t driver_facts_version(const struct loader *loader, ze_driver_handle_t driver);
ze_device_handle_t driver_facts_first_device(const struct loader *loader,
                                             ze_driver_handle_t driver);
struct card driver_facts_card(const struct loader *loader, ze_device_handle_t device);
