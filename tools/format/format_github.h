/* Workflow commands, which GitHub Actions shows as annotations. */
#pragma once

#include "analysis/report.h"
#include "common/base/text.h"

/* Appends a concluded report. */
void format_github(struct text *out, const struct report *report);
