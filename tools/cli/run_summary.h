/* What `zealign run` says, on stderr, once its command has ended. */
#pragma once

#include "contract/rules.h"
#include "report/memory.h"

/* Reads the logs that are linked from `index`; returns the status that a report would have. */
enum status run_summarise(const char *index, const char *program, enum severity fail_on);
