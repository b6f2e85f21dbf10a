/* What may explain a failure that has no finding. */
#pragma once

#include "analysis/report.h"

/* Puts whole lines, for the first few processes that failed, or whose command did. */
void clue_lines_put(struct text *text, const struct report *report);

/* Whether one is known to make programs abort, and so goes before all else in a summary. */
bool clue_lines_come_first(const struct report *report);
