/* The table of sizes and page sizes. */
#pragma once

#include "analysis/report.h"

/* `result` is the record's value, which may be a name of a later release. */
void pairs_count(struct report *report, const struct call *call, const char *result);
void pairs_sort(struct report *report);

/* For a table with room for `limit` successes: all failures, and the smallest and largest sizes. */
bool pairs_shows(const struct report *report, size_t index, size_t limit);
uint64_t pairs_calls_not_shown(const struct report *report, size_t limit);
