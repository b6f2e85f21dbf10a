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

void accounts_clear(struct accounts *accounts)
{
    INTERVAL_FOR_ALL (struct account, account, &accounts->by_key)
        interval_clear(&account->sites, heap_free);
    interval_clear(&accounts->by_key, heap_free);
}

uint64_t account_bytes_at_peak(const struct account *account, const struct site *site)
{
    return site->peak_number == account->peak_number ? site->at_peak : site->bytes;
}

/* A site notes its bytes when it first changes after a peak, so that a peak need visit none. */
static void note_bytes_at_peak(const struct account *account, struct site *site)
{
    site->at_peak = account_bytes_at_peak(account, site);
    site->peak_number = account->peak_number;
}

struct charge account_charge(struct account *account, const struct frames *maker, uint64_t bytes,
                             uint64_t size, uint64_t rounded)
{
    struct charge charge = {account, NULL, bytes, subtract_to_zero(bytes, size), rounded};
    if (!account)
        return charge;
    charge.site = interval_find_or_add(&account->sites, (uintptr_t)maker, sizeof *charge.site);
    if (charge.site) {
        note_bytes_at_peak(account, charge.site);
        charge.site->frames = maker;
        charge.site->bytes += bytes;
        charge.site->count++;
    }
    account->objects++;
    account->bytes += bytes;
    account->padding += charge.padding;
    account->rounded += rounded;
    account->peak_number += account->bytes > account->peak;
    account->peak = max_u64(account->peak, account->bytes);
    account->peak_rounded = max_u64(account->peak_rounded, account->rounded);
    return charge;
}

void account_refund(const struct charge *charge)
{
    struct account *account = charge->account;
    if (!account)
        return;
    if (charge->site) {
        note_bytes_at_peak(account, charge->site);
        charge->site->bytes -= charge->bytes;
        charge->site->count--;
    }
    account->objects--;
    account->bytes -= charge->bytes;
    account->padding -= charge->padding;
    account->rounded -= charge->rounded;
}
