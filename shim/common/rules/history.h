/* What the rules remember of a process's earlier calls, beside the ledger. */
#pragma once

#include "common/finding/finding.h"
#include "common/rules/queries.h"

#define MOST_FINDINGS 8 /* more than the checks can give one call */

/* Starts zeroed. */
struct history {
    struct queries queries;
    bool needs_auto;                 /* by the advice for some call */
    bool raised_an_answer;           /* outside async_malloc, where the caller rounds unseen */
    uint64_t added_to_async_mallocs; /* by the query fix, all told */
    bool was_refused;                /* a Reserve, Create or Map has failed */
    bool told_of_risk;
    /* The latest refusal that was an error, until its thread makes something again. */
    struct {
        uint64_t seq;
        const void *thread;
    } unwinding;
    /* Findings are too large for the host's stacks. These serve one call at a time, also when the
     * heap has run out. */
    bool spare_is_taken;
    struct finding spare[MOST_FINDINGS];
    struct finding unreported; /* is written to when there is no room at all */
};
