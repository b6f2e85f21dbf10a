/* Finishes a report: applies suppressions, words and sorts the findings, and gives the verdict. */
#pragma once

#include "analysis/report.h"
#include "analysis/suppressions.h"

/* Call once, after the last log and symbols_resolve. */
void report_conclude(struct report *report, const struct suppressions *suppressions);
