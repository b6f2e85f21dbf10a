/* Sets up this process's environment so that the commands it starts have the library. */
#pragma once

#include "common/contract/settings.h"

/* Starts from the settings that the library would have had here. */
void environment_load(void);

extern struct setting_values chosen; /* for the command */
void environment_set(enum setting_id id, const char *value);

/* Gives up unless logs can be written there. */
void environment_log_to(const char *directory);

/* Makes the scratch files, and exports the settings. Returns the index in which every process will
 * link to its log, to be freed; without another place, the logs go there too. */
char *environment_apply(bool simulates);
