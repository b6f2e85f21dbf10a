/* Copies of the state, which can be written without its lock. */
#pragma once

#include "common/account/holders.h"
#include "common/ledger/ledger.h"

/* What a `memory` record says of one account. */
struct statement {
    struct statement *next; /* that is to be written */
    uint64_t serial, least;
    struct account account; /* whose branches are not looked at */
    struct holder holders[HOLDERS_LOGGED];
    struct held_path paths[PATHS_LISTED];
    struct past_held_path past[PATHS_LISTED];
    struct totals totals;
    uint64_t allocations, shortened; /* in the whole process */
    bool is_forked;                  /* the account has come from the parent process */
};

/* What a `progress` record says. */
struct progress {
    uint64_t calls; /* of this process; 0 where no record is due */
    struct holdings held;
    struct totals totals;
};
