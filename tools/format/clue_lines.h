/* What may explain a failure that has no finding. */
#pragma once

#include "analysis/report.h"

/* Puts whole lines, for the first few processes that failed, or whose command did. */
void clue_lines_put(struct text *text, const struct report *report);
