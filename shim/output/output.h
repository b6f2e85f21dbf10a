/* What the library writes, to stderr and to its log. */
#pragma once

#include "common/core/finding.h"
#include "common/core/ledger.h"
#include "os/os.h"

#include <level_zero/loader/ze_loader.h>

/* The settings in force, and what a log's first record says. Write it under the output lock. */
extern struct setup {
    const char *log, *index;
    const char *sycl_runtime; /* its path, or NULL */
    enum fix_mode fix;
    enum detail print, record;
    uint32_t driver_version; /* of the first call */
    bool is_private;
    bool is_before_calls; /* an allocation or a skipped kernel has opened the log */
    uint64_t first_seq;   /* above 1 in a forked child, which inherits its parent's ledger */
    zel_version_t loader; /* these are zero where they would not say */
    size_t driver_count;
    uint32_t drivers[8];
} setup;

/* output_lock.c */

struct worded_finding {
    const struct finding *finding;
    const struct frames *stack, *query_stack;
    const char *message;
    const char *test; /* "" where the runner names none */
};

/* The lock nests. While it is held the thread cannot be cancelled, so no wrapped call becomes a
 * cancellation point. It is never held across a call to the dynamic linker. */
void output_lock(void);
void output_unlock(void);

/* An empty text too large for the host's stacks; one at a time, under the lock. */
struct text output_scratch(void);

void output_after_fork(void);

/* console.c */

/* One line, after "zealign: ", with any control codes in it made visible. */
void console_say(const char *format, ...) PRINTF_LIKE(1);
#define CONSOLE_SAY_ONCE(...)                                                                      \
    do {                                                                                           \
        static atomic_bool told;                                                                   \
        if (!told && !atomic_exchange(&told, true))                                                \
            console_say(__VA_ARGS__);                                                              \
    } while (0)
void console_write(const struct text *text);

COLD void console_call(const struct call *call);

/* Hold the output lock for these two. The first counts the finding against its rule's allowance. */
bool console_has_room(enum rule_id rule, const char *test);
void console_finding(const struct worded_finding *worded);

/* At exit: names the errors and warnings again, if many calls have followed them. */
void console_recall_findings(uint64_t last_seq);

/* log_name.c */

/* Appends an absolute path. Returns what is wrong with the setting, or NULL. `generated` is set
 * when the last part of the path is of our making rather than spelt out by the user. */
const char *log_name_expand(const char *setting, struct text *path, bool *generated);

/* Appends `path` with a number before its extension, for when the name is taken. */
void log_name_number(struct text *numbered, const char *path, unsigned number);

/* A number above `taken` under which there is no such file, found in logarithmic time. `scratch` is
 * left empty. */
unsigned log_name_free_number(struct text *scratch, const char *path, unsigned taken);

/* log_file.c. Hold the output lock. */

#define LOST_FIELD_WIDTH 12

extern uint64_t log_file_records, log_file_lost; /* the first includes the second */

/* Makes a file of this process's own, and links to it from each of the setup's indexes. */
void log_file_open(void);

/* One write, so that the record outlives any death of the process. In the first record,
 * `lost_field` is where a 0 and spaces leave room for the number of lost records; else it is 0. */
void log_file_write(const struct text *record, size_t lost_field);
void log_file_after_fork(void);

/* record.c */

void record_start(void);
void record_drivers(bool marks_first_call); /* that has come to a log that is open already */
void record_site(uint64_t site, const struct frames *stack);
/* `account` is a copy, whose sites are not looked at. `allocations` are those of all devices. */
void record_memory(const struct account *account, const struct holder *holders,
                   const struct totals *totals, uint64_t allocations);
__attribute__((noinline)) void record_call(const struct call *call, uint64_t site);
void record_finding(const struct worded_finding *worded, uint64_t site);

/* The first of their kind at a site, and then how many more there have been. */
void record_fix(const struct call *call, uint64_t added_bytes, const struct frames *stack,
                uint64_t site);
void record_count(enum record_type type, uint64_t site, uint64_t count, uint64_t added_bytes);

void record_end(uint64_t calls, const struct totals *totals);

/* publish.c */

/* Opens this process's log, if there is to be one. If it is open already, the first recorded call
 * has come, and that is logged. Hold the output lock. */
void publish_begin(void);

/* Names a driver in the log, once, whether or not that is open yet. */
void publish_driver(uint32_t version, zel_version_t loader);

/* These name stacks, and so call into the dynamic linker: hold no lock. */
void publish_call(const struct call *call);
COLD void publish_finding(const struct finding *finding, const void *stack);
COLD void publish_fix(const struct call *call);

void publish_skipped_kernel(void);

void publish_after_fork(void);
void publish_end(uint64_t last_seq, const struct totals *totals);
