/* The forms that a concluded report can take. */
#pragma once

#include "analysis/report.h"

void format_text(struct text *out, const struct report *report);
void format_colour_text(struct text *out, const struct report *report);
void format_json(struct text *out, const struct report *report);
void format_junit(struct text *out, const struct report *report);
void format_github(struct text *out, const struct report *report);
void format_html(struct text *out, const struct report *report);
void format_suppressions(struct text *out, const struct report *report);

/* The few lines with which `zealign run` ends. */
void format_summary(struct text *out, const struct report *report);
