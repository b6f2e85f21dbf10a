/* All that zealign knows and decides, as a value: no global, lock, I/O or call to a driver. The
 * library drives it around each real call, and the tool with the records of a log. */
#pragma once

#include "common/core/finding.h"
#include "common/core/queries.h"
#include "common/core/view.h"

/* Starts zeroed, apart from `fix`. */
struct core {
    enum fix_mode fix;
    struct ledger ledger;
    struct queries queries;
    bool needs_auto;                 /* by the advice for some call */
    bool raised_an_answer;           /* outside async_malloc, where the caller rounds unseen */
    uint64_t added_to_async_mallocs; /* by the query fix, all told */
    bool was_refused;                /* a Reserve, Create or Map has failed */
    bool told_of_risk;
};

#define MOST_FINDINGS 8 /* more than the checks can give one call */

/* One call on its way through the core. The owner fills in `call`, and need not clear the rest. */
struct step {
    struct call call;
    struct core *core;
    struct view view;
    struct pieces pieces; /* of a Map or a Destroy whose plan is `by_pieces` */
    struct ledger_entry *entry;
    bool has_returned;
    bool wants_stack;     /* put one in `call.stack` before core_after */
    size_t finding_count; /* of both halves; those of core_before come first */
    struct finding findings[MOST_FINDINGS];
};

/* Changes `call.plan` as the fix needs, claims a map's range, and finds what may crash the driver.
 * The plan must start as the call is. */
void core_before(struct core *core, struct step *step);

/* Intel's driver gives a reservation's addresses back to the kernel when host memory is unmapped
 * from them, and maps over them later without asking. For such a Map, the owner is to set
 * `call.address_is_taken` before core_before, if the process uses the range for something else. */
bool core_wants_address_check(const struct core *core, const struct call *call);

/* For a call that fix_may_retry. True if it is to be sent again, by a new plan. `cut` is what
 * pages_cut gives for its size, at fix_cut_address. */
COLD bool core_retry(struct step *step, struct cut cut);

/* After a call to an unknown driver that may have lost or kept a map: the address at which to ask
 * zeMemGetAddressRange, for `call.seen_size`. Otherwise 0. */
uintptr_t core_wants_look(const struct step *step);

/* Takes the result and the outputs in `call`, settles the ledger, and runs the other rules. */
void core_after(struct step *step);

/* For a call in a log, whose plan and result are known: settles the ledger, and runs no rule. */
void core_replay(struct core *core, struct step *step);

/* For when no more calls will come, which only the tool can know. */
bool core_find_leak(const struct core *core, struct finding *finding);

void core_clear(struct core *core);
