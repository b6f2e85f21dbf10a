/* The simulator's own lines on stderr. */
#pragma once

#include "common/base/macros.h"

void sim_say(const char *format, ...) PRINTF_LIKE(1);
