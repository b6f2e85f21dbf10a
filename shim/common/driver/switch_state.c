/* The words for each obstacle to the driver's switch. */
#include "common/driver/switch_state.h"

#define NAME(id, reason) #id,
#define REASON(id, reason) (reason),
const char *const switch_state_names[SWITCH_STATE_COUNT] = {"", "", SWITCH_OBSTACLES(NAME)};
const char *const switch_reasons[SWITCH_STATE_COUNT] = {"", "", SWITCH_OBSTACLES(REASON)};
