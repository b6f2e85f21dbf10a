/* `zealign probe`: each device's page sizes, as text or JSON. */
#pragma once

#include "cli/command.h"

extern const struct command probe_command;
