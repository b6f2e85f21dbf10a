/* Who holds most of an account: by module, and by place in the code. */
#pragma once

#include "common/account/accounts.h"

/* A module, by its file name, and its bytes now and at the account's peak. */
struct holder {
    const char *module;
    uint64_t bytes, at_peak;
};

/* These fill zeroed `largest` with those that hold most, largest first. */
void account_largest_holders(const struct account *account, bool by_peak, struct holder *largest,
                             size_t count);

struct share {
    const struct frames *frames;
    uint64_t bytes, count;
};
void account_largest_sites(const struct account *account, struct share *largest, size_t count);
