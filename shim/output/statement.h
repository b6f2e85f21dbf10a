/* What a `memory` record says: one account, copied so that it can be written without the lock. */
#pragma once

#include "common/account/holders.h"
#include "common/ledger/ledger.h"

struct statement {
    struct statement *next; /* that is to be written */
    uint64_t serial, least;
    struct account account; /* whose branches are not looked at */
    struct holder holders[HOLDERS_LOGGED];
    struct share paths[PATHS_LISTED];
    struct amount at_peak[PATHS_LISTED];
    struct totals totals;
    uint64_t allocations, shortened; /* in the whole process */
    bool is_forked;                  /* the account has come from the parent process */
};
