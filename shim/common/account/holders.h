/* Who holds most of an account: by module, and by call path. */
#pragma once

#include "common/account/accounts.h"
#include "common/contract/fields.h"

/* A module, by its file name, and its bytes now and at the account's peak. */
struct holder {
    const char *module;
    uint64_t bytes, at_peak;
};

/* What is held by the call paths that start with these frames, and are not listed themselves. */
struct held_path {
    const struct frames *frames; /* which last as long as the account; NULL ends a list */
    struct amount held;
    bool is_growing;
    enum source source;
};

/* What a path held earlier. */
struct past_held_path {
    struct amount at_peak, at_last_charge;
};

/* These fill zeroed arrays, by what is held now or, with `by_peak`, now or at the peak. */

/* The largest first. */
void account_largest_holders(const struct account *account, bool by_peak, struct holder *largest,
                             size_t count);

/* The tree of call paths, cut down to its largest branches. No byte is in two paths, and what is
 * in none has no stack, or comes from lesser places. `past` is NULL, or gets what each path held
 * earlier, which then counts too. */
void account_largest_paths(const struct account *account, struct held_path paths[PATHS_LISTED],
                           struct past_held_path past[PATHS_LISTED]);
