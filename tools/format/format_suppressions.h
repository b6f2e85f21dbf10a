/* A baseline: the signature of each finding of today, so that only new ones fail. */
#pragma once

#include "analysis/report.h"
#include "analysis/suppressions.h"
#include "common/base/text.h"

/* Appends a whole baseline for a concluded report. */
void format_suppressions(struct text *out, const struct report *report);

/* Appends only the lines for the findings that `known` does not cover. */
void format_new_suppressions(struct text *out, const struct report *report,
                             const struct suppressions *known);
