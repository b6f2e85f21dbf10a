/* The file that `report -o` names. Only a report of ours is replaced, and a baseline is added to.
 */
#pragma once

#include "analysis/report.h"
#include "common/base/text.h"

/* Each gives up where writing would destroy something. */

void report_file_replace(const char *path, struct text *report);
void report_file_add_to_baseline(const char *path, const struct report *report);

/* For a file that has been read to make the report. */
void report_file_refuse_input(const char *path, const char *input);
