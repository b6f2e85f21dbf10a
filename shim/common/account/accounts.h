/* How much is held of each device's memory, of the host's, and of the address space; and by whom.
 * Physical objects and ordinary allocations are in the same accounts. */
#pragma once

#include "common/account/branches.h"
#include "common/account/card.h"
#include "common/contract/calls.h"

struct account {
    struct interval key;
    struct card card;
    /* A sub-device's card. That is charged too, and it alone has branches. */
    struct account *whole;
    /* An integrated GPU's account and the host's, which are one memory, point to each other. */
    struct account *beside;
    bool has_card, told_of_excess;
    bool is_failing; /* an allocation has failed here, and none has passed since */
    uint64_t bit;    /* that stands for it in a set of accounts; 0 beyond the first 64 */
    struct card_counts counts;
    uint64_t bytes, objects, peak, charges_at_peak;
    uint64_t ordinary; /* the part of the bytes that is ordinary allocations */
    uint64_t padding;  /* the part that the fix added */
    uint64_t untraced; /* the part for which no stack was taken */
    uint64_t spared;   /* the part of that which is in no branch */
    /* These two are not among the bytes. */
    uint64_t borrowed;          /* of other devices' memory, made resident here */
    struct amount freed_shared; /* all that has been freed after its IPC handle was taken */
    /* What the bytes would be if every physical object were rounded to the large page. */
    uint64_t rounded, peak_rounded;
    struct moment moment;
    struct branches branches;
};

/* One object's part in an account. The pointers are NULL where there was no room. */
struct charge {
    struct account *account;
    struct branch *branch;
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
    bool has_failure; /* some account is failing */
};

/* The account with this key; NULL if there is none. */
static inline struct account *accounts_find(const struct accounts *accounts, uint64_t key)
{
    return interval_at(&accounts->by_key, key);
}

/* The same, but it is made if it is new. NULL without memory. */
struct account *accounts_open(struct accounts *accounts, uint64_t key);

/* An allocation has passed, on any device, so none is failing. Returns whether one was. */
bool accounts_end_failures(struct accounts *accounts);

void accounts_clear(struct accounts *accounts);

/* The account itself, unless it is a sub-device's. */
static inline struct account *account_whole(struct account *account)
{
    return account && account->whole ? account->whole : account;
}

/* Whether `owner` is the account of a card, and `device` is no part of that card. */
static inline bool account_is_peer(struct account *owner, struct account *device)
{
    return owner->key.start > ACCOUNT_IMPORTS && account_whole(owner) != account_whole(device);
}

/* For a new object, of which the caller asked for `size` and the driver holds `bytes`. `rounded`
 * is its size in whole large pages. */
struct charge account_charge_from(struct account *account, struct origin origin, uint64_t bytes,
                                  uint64_t size, uint64_t rounded);

static inline struct charge account_charge(struct account *account, const struct frames *call_path,
                                           uint64_t bytes, uint64_t size, uint64_t rounded)
{
    return account_charge_from(account, (struct origin){.call_path = call_path}, bytes, size,
                               rounded);
}

void account_refund(const struct charge *charge);

/* All that the process's calls hold of the account's memory. */
static inline uint64_t account_load(const struct account *account)
{
    return account->bytes + (account->beside ? account->beside->bytes : 0);
}

/* The account or, failing that, its card's, if it holds more than there is and that has not been
 * said. Else NULL. */
static inline struct account *account_newly_overfull(struct account *account)
{
    if (account && !account->has_card && account->beside)
        account = account->beside;
    for (; account && !account->told_of_excess; account = account->whole) {
        const uint64_t size = account->card.size;
        if (size && account_load(account) > size && account_load(account) > card_capacity(size))
            return account;
    }
    return NULL;
}
