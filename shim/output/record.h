/* The log's records, as JSON. */
#pragma once

#include "common/core/ledger.h"
#include "output/output_lock.h"

#include <level_zero/loader/ze_loader.h>

/* Of the loader and of each driver that has been met; zero where they would not say. */
struct versions {
    zel_version_t loader;
    size_t driver_count;
    uint32_t drivers[8];
};

struct start_facts {
    const char *log, *index;
    const char *sycl_runtime; /* its path, or NULL */
    enum fix_mode fix;
    enum detail print;
    enum detail record;
    uint32_t driver_version; /* of the first call */
    bool is_private;
    bool is_before_calls; /* an allocation or a skipped kernel has opened the log */
    uint64_t first_seq;   /* above 1 in a forked child, which inherits its parent's ledger */
};

/* A device's account at one moment. */
struct memory_record {
    uint64_t device;
    const struct card *card;
    uint64_t bytes, peak, borrowed;
    uint64_t allocations; /* that the process has made, on all devices */
    struct totals totals;
    struct holder holders[6];
};

void record_start(const struct start_facts *facts, const struct versions *versions);
/* `first_call` is given where the log was opened before the first recorded call, and that has come.
 */
void record_drivers(const struct versions *versions, const struct start_facts *first_call);
void record_site(uint64_t site, const struct frames *stack);
void record_memory(const struct memory_record *memory);
__attribute__((noinline)) void record_call(const struct call *call, const struct start_facts *facts,
                                           uint64_t site);
void record_finding(const struct worded_finding *worded, uint64_t site);

/* The first of their kind at a site, and then how many more there have been. */
void record_fix(const struct call *call, enum fix_mode mode, uint64_t added_bytes,
                const struct frames *stack, uint64_t site);
void record_kernel(uint64_t site);
void record_count(uint64_t site, uint64_t count, uint64_t added_bytes);

void record_end(uint64_t calls, const struct totals *totals);
