/* The `run` record, in which `zealign run` leaves what only it can know, so that a later report on
 * its logs comes to the same verdict. */
#pragma once

#include "analysis/logged_process.h"
#include "analysis/report.h"
#include "base/names.h"
#include "log/json_in.h"

/* Adds one to the log of each process that has ended, if there is anything to tell. */
void runs_append(const struct report *report, const struct names *gaps);

void runs_take(struct process *process, const struct record *record);

/* How many processes the records speak of whose logs were not read. */
uint64_t runs_count_absent(const struct report *report);
