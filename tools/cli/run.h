/* `zealign run`: runs a command under the library, and sums up its logs. */
#pragma once

#include "cli/command.h"

extern const struct command run_command;
