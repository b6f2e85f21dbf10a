/* What a report says beside its findings: memory, versions, and what it skipped. */
#pragma once

#include "analysis/report.h"
#include "common/base/text.h"

/* Lays out one fact. The value is safe for a terminal. */
typedef void fact_writer(struct text *out, const char *label, const char *value);

void facts_put(struct text *out, const struct report *report, fact_writer *write);

/* "Label: value", as a line. */
fact_writer fact_as_line;
