/* Keeps the accounts, and finds who holds most of each. */
#include "common/core/accounts.h"

struct account *accounts_open(struct interval_tree *accounts, uint64_t key)
{
    const size_t earlier = accounts->count;
    struct account *account = interval_find_or_add(accounts, key, sizeof *account);
    if (accounts->count > earlier && earlier < 64)
        account->bit = UINT64_C(1) << earlier;
    return account;
}

/* A site notes its bytes when it first changes after a peak, so that a peak need visit none. */
static uint64_t bytes_at_peak(const struct account *account, const struct site *site)
{
    return site->peak_number == account->peak_number ? site->at_peak : site->bytes;
}

void account_recharge(struct charge *charge, uint64_t bytes, uint64_t size)
{
    struct account *account = charge->account;
    struct site *site = charge->site;
    const uint64_t padding = subtract_to_zero(bytes, size);
    if (site) {
        site->at_peak = bytes_at_peak(account, site);
        site->peak_number = account->peak_number;
        site->bytes += bytes - charge->bytes;
    }
    if (account) {
        account->bytes += bytes - charge->bytes;
        account->padding += padding - charge->padding;
        account->peak_number += account->bytes > account->peak;
        account->peak = max_u64(account->peak, account->bytes);
    }
    charge->bytes = bytes;
    charge->padding = padding;
}

struct charge account_charge(struct account *account, const struct frames *maker, uint64_t bytes,
                             uint64_t size, uint64_t rounded)
{
    struct charge charge = {.account = account, .rounded = rounded};
    if (account) {
        charge.site = interval_find_or_add(&account->sites, (uintptr_t)maker, sizeof *charge.site);
        account->objects++;
        account->rounded += rounded;
        account->peak_rounded = max_u64(account->peak_rounded, account->rounded);
    }
    if (charge.site) {
        charge.site->frames = maker;
        charge.site->count++;
    }
    account_recharge(&charge, bytes, size);
    return charge;
}

void account_refund(struct charge *charge)
{
    account_recharge(charge, 0, 0);
    if (charge->account) {
        charge->account->objects--;
        charge->account->rounded -= charge->rounded;
    }
    if (charge->site)
        charge->site->count--;
}

static const char *module_of(const struct site *site)
{
    return site->frames && site->frames->count ? path_base(site->frames->items[0].module) : "";
}

/* Takes the modules one at a time, in the order of their names, so that it needs no table. */
void account_largest_holders(const struct account *account, bool by_peak, struct holder *largest,
                             size_t count)
{
    for (const char *done = "";;) {
        struct holder holder = {0};
        INTERVAL_FOR_ALL (const struct site, site, &account->sites) {
            const char *module = module_of(site);
            const int order = strcmp(module, done) <= 0 ? 1
                              : holder.module           ? strcmp(module, holder.module)
                                                        : -1;
            if (order < 0)
                holder = (struct holder){.module = module};
            holder.bytes += order <= 0 ? site->bytes : 0;
            holder.at_peak += order <= 0 ? bytes_at_peak(account, site) : 0;
        }
        if (!(done = holder.module))
            return;
        for (struct holder *place = largest; place < largest + count; place++) {
            if (by_peak
                    ? max_u64(holder.at_peak, holder.bytes) > max_u64(place->at_peak, place->bytes)
                    : holder.bytes > place->bytes) {
                const struct holder smaller = *place;
                *place = holder;
                holder = smaller;
            }
        }
    }
}

void account_largest_sites(const struct account *account, struct share *largest, size_t count)
{
    INTERVAL_FOR_ALL (const struct site, site, &account->sites) {
        struct share share = {site->frames, site->frames ? site->bytes : 0, site->count};
        for (struct share *place = largest; place < largest + count; place++) {
            if (share.bytes > place->bytes) {
                const struct share smaller = *place;
                *place = share;
                share = smaller;
            }
        }
    }
}
