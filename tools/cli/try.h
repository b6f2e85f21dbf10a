/* `zealign try`: runs a command once in each fix mode. */
#pragma once

#include "cli/command.h"

extern const struct command try_command;
