/* One page with no script and nothing to fetch, so that it can be kept as a CI artefact. */
#pragma once

#include "analysis/report.h"
#include "common/base/text.h"

/* Appends a concluded report. */
void format_html(struct text *out, const struct report *report);
