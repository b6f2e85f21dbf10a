/* Finishes a report: applies suppressions, words and sorts the findings, and gives the verdict. */
#pragma once

#include "analysis/report.h"
#include "analysis/shown.h"
#include "analysis/suppressions.h"

/* Call once, after the last log. It looks up the names of the stacks that will be `shown`. */
void report_conclude(struct report *report, const struct suppressions *suppressions,
                     enum shown shown);
