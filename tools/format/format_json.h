/* The report as JSON. Its keys are public: add, never rename. */
#pragma once

#include "analysis/report.h"
#include "common/base/text.h"

/* Appends a concluded report. */
void format_json(struct text *out, const struct report *report);
