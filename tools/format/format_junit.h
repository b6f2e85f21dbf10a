/* A test case for each finding, one for having seen calls, and one for the logs being whole. */
#pragma once

#include "analysis/report.h"
#include "common/base/text.h"

/* Appends a concluded report. */
void format_junit(struct text *out, const struct report *report);
