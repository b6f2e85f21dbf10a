/* The indexes of the runs that this process belongs to, as ZEALIGN_INDEX lists them: the innermost
 * first, with colons between. Hold the output lock. */
#pragma once

#include "common/base/text.h"

/* Copies the next index whose run still lasts, and moves `list` on. False at the end. */
bool indexes_next_live(const char **list, struct text *index);

/* The index of the run that will read the log last; "" if no run is left. */
const char *indexes_outermost(const char *list);
