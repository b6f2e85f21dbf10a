/* A baseline: a suppression for each finding of today, so that only new ones fail. */
#pragma once

#include "analysis/report.h"
#include "common/base/text.h"

/* Appends a concluded report. */
void format_suppressions(struct text *out, const struct report *report);
