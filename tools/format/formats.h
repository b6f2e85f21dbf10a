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

/* facts.c */

/* Lays out one fact. The value is safe for a terminal. */
typedef void fact_writer(struct text *out, const char *label, const char *value);

void facts_put(struct text *out, const struct report *report, fact_writer *write);

/* "Label: value", as a line. */
fact_writer fact_as_line;

/* svg.c */

/* A device's memory over time, stacked by the holders of its last sample, against its size. */
void svg_device(struct text *out, const struct device_usage *device);
void svg_timeline(struct text *out, const struct timeline *timeline);
void svg_reservation(struct text *out, const struct picture *picture);
