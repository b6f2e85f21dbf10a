/* Which driver and device stand behind a context. Most wrapped calls name only the context. */
#pragma once

#include "loader.h"

/* All of these take the state lock themselves. */
void contexts_add(ze_context_handle_t context, ze_driver_handle_t driver,
                  ze_device_handle_t device);
void contexts_remove(ze_context_handle_t context);
void contexts_note_device(ze_context_handle_t context, ze_device_handle_t device);

/* Both may ask the loader, and give NULL rather than guess between two drivers. */
ze_driver_handle_t contexts_driver(const struct loader *loader, ze_context_handle_t context);
ze_device_handle_t contexts_device(const struct loader *loader, ze_context_handle_t context);
