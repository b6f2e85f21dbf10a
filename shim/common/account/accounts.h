/* How much is held of each device's memory, of the host's, and of the address space; and by whom.
 * Physical objects and ordinary allocations are in the same accounts. */
#pragma once

#include "common/base/interval.h"
#include "common/contract/calls.h"
#include "common/contract/frames.h"

/* What a device says of itself. All 0 until it has been asked. */
struct card {
    char name[96];
    char position[16]; /* as `zealign probe` gives it: driver.device, then .sub-device */
    uint64_t size, max_allocation;
};

/* The live objects that one place in the code has made. */
struct site {
    struct interval key;
    const struct frames *frames; /* NULL for those whose maker is not known */
    uint64_t bytes, count;
    /* `bytes` when the account last peaked, if it has changed since: see account_bytes_at_peak. */
    uint64_t at_peak, peak_number;
};

struct account {
    struct interval key;
    struct card card;
    bool has_card, told_of_excess;
    uint64_t bit; /* that stands for it in a set of accounts; 0 beyond the first 64 */
    uint64_t bytes, objects;
    uint64_t padding;    /* the part of the bytes that the fix added */
    uint64_t migratable; /* the part that can move to the host, and so may exceed the device */
    uint64_t borrowed;   /* of other devices' memory, made resident here; not among the bytes */
    uint64_t peak, peak_number;
    /* What the bytes would be if every physical object were rounded to the large page. */
    uint64_t rounded, peak_rounded;
    struct interval_tree sites;
    struct {
        uint64_t bytes, peak, time_ns, count;
    } logged; /* in its last record, for the library */
};

/* One object's part in an account. The pointers are NULL where there was no room. */
struct charge {
    struct account *account;
    struct site *site;
    uint64_t bytes, padding, rounded;
};

/* A device's account has its handle for a key, which is never one of these. */
enum {
    ACCOUNT_ADDRESSES,
    ACCOUNT_HOST,
    ACCOUNT_IMPORTS /* which take the exporter's memory, and none of their own */
};

static inline uint64_t accounts_key(ze_device_handle_t device)
{
    return device ? (uintptr_t)device : ACCOUNT_HOST;
}

/* Starts zeroed. */
struct accounts {
    struct interval_tree by_key;
};

/* The account with this key; NULL if there is none. */
static inline struct account *accounts_find(const struct accounts *accounts, uint64_t key)
{
    return interval_at(&accounts->by_key, key);
}

/* The same, but it is made if it is new. NULL without memory. */
struct account *accounts_open(struct accounts *accounts, uint64_t key);

void accounts_clear(struct accounts *accounts);

/* For a new object, of which the caller asked for `size` and the driver holds `bytes`. `rounded`
 * is its size in whole large pages. */
struct charge account_charge(struct account *account, const struct frames *maker, uint64_t bytes,
                             uint64_t size, uint64_t rounded);
void account_refund(const struct charge *charge);

/* What the site held when its account last peaked. */
uint64_t account_bytes_at_peak(const struct account *account, const struct site *site);

static inline bool account_is_newly_overfull(const struct account *account)
{
    return account->card.size && account->bytes - account->migratable > account->card.size &&
           !account->told_of_excess;
}
