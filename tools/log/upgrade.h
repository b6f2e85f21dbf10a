/* Brings the records of earlier releases up to date. All knowledge of older logs is here, so the
 * rest of the tool reads every record as if this release had written it. */
#pragma once

#include "common/contract/fields.h"
#include "common/ledger/ledger.h"
#include "common/ledger/step.h"
#include "log/json_in.h"

/* The state of one process's log. It starts zeroed, and only upgrade.c looks inside. */
struct upgrade {
    bool is_numbered, has_model, has_end, has_threads, has_fix, omits_calls, rewrote_a_call;
    uint64_t calls, calls_before_fork, last_seq, declared_calls, last_thread;
    char *made[FIELD_COUNT]; /* the JSON of values that the log did not have */
};

/* Changes the fields of `record` in place. They last until the next call. */
void upgrade_record(struct upgrade *upgrade, enum record_type type, struct record *record);

/* For a call that has been settled: does to the ledger what a call of an earlier release did
 * besides. Returns the memory that the fix added in that way. */
uint64_t upgrade_ledger(struct ledger *ledger, const struct step *step,
                        const struct record *record);

/* What a process's log leaves open, beyond what its records say. All zero for a log of today. */
struct doubts {
    uint64_t lost, perhaps_lost; /* records */
    bool may_lack_findings;      /* with no trace of the loss */
    const char *about_the_fix;   /* why it does not show whether the fix was needed; or NULL */
};

/* For when the process's last record has been read. Frees what `upgrade` holds. */
struct doubts upgrade_finish(struct upgrade *upgrade);
