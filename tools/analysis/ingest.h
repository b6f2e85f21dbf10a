/* Sorts records by process, and adds each process to the report when its log ends. */
#pragma once

#include "analysis/report.h"
#include "log/reader.h"

/* Prepares the report to take records. */
struct log_sink *ingest_into(struct report *report);
