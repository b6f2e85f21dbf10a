/* --help, from the same declarations that the programs act on. */
#pragma once

#include "cli/command.h"

void help_for_command(const struct command *command);
void help_for_all(const struct command *const *commands, size_t count);
