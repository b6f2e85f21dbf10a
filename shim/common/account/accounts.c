/* Charges objects to their accounts and sites, and refunds them. */
#include "common/account/accounts.h"
#include "common/base/heap.h"

struct account *accounts_open(struct accounts *accounts, uint64_t key)
{
    const size_t earlier = accounts->by_key.count;
    struct account *account = interval_find_or_add(&accounts->by_key, key, sizeof *account);
    if (accounts->by_key.count > earlier && earlier < 64)
        account->bit = UINT64_C(1) << earlier;
    return account;
}

bool accounts_end_failures(struct accounts *accounts)
{
    if (!accounts->has_failure)
        return false;
    INTERVAL_FOR_ALL (struct account, account, &accounts->by_key)
        account->is_failing = false;
    accounts->has_failure = false;
    return true;
}

void accounts_clear(struct accounts *accounts)
{
    INTERVAL_FOR_ALL (struct account, account, &accounts->by_key)
        branches_clear(&account->branches);
    interval_clear(&accounts->by_key, heap_free);
}

/* A call path of one frame is only the caller's return address. */
static uint64_t untraced_part(const struct charge *charge)
{
    const struct frames *call_path = charge->branch ? charge->branch->frames : NULL;
    return call_path && call_path->count > 1 ? 0 : charge->bytes;
}

struct charge account_charge_from(struct account *account, struct origin origin, uint64_t bytes,
                                  uint64_t size, uint64_t rounded)
{
    struct charge charge = {account, NULL, bytes, subtract_to_zero(bytes, size), rounded};
    struct account *whole = account_whole(account);
    if (!whole)
        return charge;
    whole->moment.charges++;
    charge.branch = origin.is_spared ? NULL : branches_leaf(&whole->branches, origin);
    if (charge.branch)
        branch_add(charge.branch, &whole->moment, bytes);
    for (; account; account = account->whole) {
        account->objects++;
        account->bytes += bytes;
        account->padding += charge.padding;
        account->untraced += untraced_part(&charge);
        account->spared += charge.branch ? 0 : bytes;
        account->rounded += rounded;
        if (account->bytes > account->peak) {
            account->peak = account->bytes;
            account->charges_at_peak = account->moment.charges;
            account->moment.peak_number++;
        }
        account->peak_rounded = max_u64(account->peak_rounded, account->rounded);
    }
    return charge;
}

void account_refund(const struct charge *charge)
{
    if (charge->branch)
        branch_subtract(charge->branch, &account_whole(charge->account)->moment, charge->bytes);
    for (struct account *account = charge->account; account; account = account->whole) {
        account->objects--;
        account->bytes -= charge->bytes;
        account->padding -= charge->padding;
        account->untraced -= untraced_part(charge);
        account->spared -= charge->branch ? 0 : charge->bytes;
        account->rounded -= charge->rounded;
    }
}
