/* What has become of the driver's switch, on which the fit fix rests. patch/switch.h has what the
 * switch is. */
#pragma once

#include <stdbool.h>

/* X(id, why fit acts as grow). The log keeps the id. */
/* clang-format off */
#define SWITCH_OBSTACLES(X)                                                                        \
    X(config_file, "the driver reads its settings from neo.config or igdrcl.config in the "        \
      "working directory, and its switch cannot be given beside that file")                        \
    X(key_is_set, "the environment sets AlignLocalMemoryVaTo2MB, the driver's switch, itself")     \
    X(doubtful_key, "the environment sets MakeAllBuffersResident or EnableLEO, which the "         \
      "driver's switch could wake; with NEOReadDebugKeys=1 it is taken as meant")                  \
    X(too_late, "the driver was loaded before ZEALIGN_FIX=fit was set")                            \
    X(bypassed, "the driver was loaded by code that is bound past zealign, or without the loader")  \
    X(not_asked, "the driver did not read its settings through zealign's getenv")                  \
    X(ignored, "this driver does not heed the switch AlignLocalMemoryVaTo2MB")
/* clang-format on */

enum switch_state {
    SWITCH_AVAILABLE, /* fit has not been asked for, and nothing is known to stand in its way */
    SWITCH_TAKEN,
#define X(id, reason) SWITCH_##id,
    SWITCH_OBSTACLES(X)
#undef X
    SWITCH_STATE_COUNT
};

static inline bool switch_is_blocked(enum switch_state state)
{
    return state != SWITCH_AVAILABLE && state != SWITCH_TAKEN;
}

/* Whether the user can take the obstacle away. */
static inline bool switch_can_be_freed(enum switch_state state)
{
    return state == SWITCH_config_file || state == SWITCH_key_is_set ||
           state == SWITCH_doubtful_key || state == SWITCH_too_late;
}

/* Both are "" where the switch is not blocked. */
extern const char *const switch_state_names[SWITCH_STATE_COUNT];
extern const char *const switch_reasons[SWITCH_STATE_COUNT];
