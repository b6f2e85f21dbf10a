/* Sends each call and finding to stderr and to the log, as the settings say. */
#pragma once

#include "common/core/call.h"
#include "common/core/finding.h"
#include "output/record.h"

/* Opens this process's log, if there is to be one. If it is open already, the first recorded call
 * has come, and that is logged. Hold the output lock. */
void publish_begin(const struct start_facts *facts);

/* Names a driver in the log, once, whether or not that is open yet. */
void publish_driver(uint32_t version, zel_version_t loader);

/* These name stacks, and so call into the dynamic linker: hold no lock. */
void publish_call(const struct call *call);
COLD void publish_finding(const struct finding *finding, const void *stack);
COLD void publish_fix(const struct call *call);

void publish_memory(const struct memory_record *memory);
bool publish_logs_calls(void);
void publish_skipped_kernel(void);

void publish_after_fork(void);
void publish_end(uint64_t last_seq, const struct totals *totals);
