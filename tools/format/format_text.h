/* The report for a terminal, and the shorter summary with which `zealign run` ends. */
#pragma once

#include "analysis/report.h"
#include "common/base/text.h"

extern bool format_in_colour; /* for format_text */

/* Appends a concluded report. */
void format_text(struct text *out, const struct report *report);

/* The few lines with which `zealign run` ends. */
void format_summary(struct text *out, const struct report *report);
