/* `zealign report`: reads logs, and writes one report in the format asked for. */
#pragma once

#include "cli/command.h"

extern const struct command report_command;
