/* Events, as lists use them. Hold the lock. */
#pragma once

#include "sim/later_api.h"
#include "sim/marks.h"

#include <level_zero/ze_api.h>

/* As zeEventCounterBasedCreate, and Intel's earlier call of the same form. It needs no lock. */
ze_result_t event_create_counter_based(ze_context_handle_t context, ze_device_handle_t device,
                                       const struct counter_event_desc *desc,
                                       ze_event_handle_t *event);

/* What a command that is appended now waits for or reads. NULL for a counter-based event that no
 * command has been given to signal. */
struct mark *event_mark(ze_event_handle_t event);

bool event_is_counter_based(ze_event_handle_t event);

/* Whether such a list may signal it, as Intel's driver decides. */
bool event_suits_list(ze_event_handle_t event, bool is_immediate, bool is_in_order);

/* The mark for a command that is to signal it; NULL without memory. For a counter-based event this
 * is a new one, which is what resets the event. */
struct mark *event_mark_to_set(ze_event_handle_t event);
