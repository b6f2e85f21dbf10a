/* The log's records, as JSON. */
#pragma once

#include "finding.h"

#include <level_zero/loader/ze_loader.h>

/* Zero where the loader or the driver would not say. */
struct versions {
    zel_version_t loader;
    uint32_t driver;
};

struct start_facts {
    const char *log;
    enum detail print;
    enum detail record;
    uint64_t first_seq; /* above 1 in a forked child, which inherits its parent's ledger */
};

void record_start(const struct start_facts *facts, enum fix_mode fix,
                  const struct versions *versions);
void record_call(const struct call *call);
void record_finding(const struct finding *finding);
void record_end(uint64_t calls);
