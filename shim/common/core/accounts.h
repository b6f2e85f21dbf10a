/* How much is held of each device's memory, of the host's, and of the address space; and by whom.
 */
#pragma once

#include "common/base/interval.h"
#include "common/core/call.h"

struct holder {
    const char *module;
    uint64_t bytes;
};

struct account {
    struct interval key;
    uint64_t bytes;
    uint64_t objects;
    uint64_t padding; /* the part of them that the fix added */
    /* What they would be if every size were rounded to the large page, now and at most. */
    uint64_t rounded, peak_rounded;
    bool told_of_excess;
    struct holder holders[8];
};

/* One object's part in an account. The pointers are NULL where there was no room. */
struct charge {
    struct account *account;
    struct holder *holder;
    uint64_t bytes, padding, rounded;
};

/* A device's account has its handle for a key, which is never one of these. */
enum {
    ACCOUNT_ADDRESSES,
    ACCOUNT_HOST
};

/* The account that a call draws on. A Map is on the host if its object is. */
static inline uint64_t accounts_key(const struct call *call, bool on_host)
{
    return call->id == CALL_RESERVE ? ACCOUNT_ADDRESSES
           : on_host                ? ACCOUNT_HOST
                                    : (uintptr_t)call->device;
}

/* NULL if nothing has drawn on it yet. */
static inline struct account *accounts_find(const struct interval_tree *accounts, uint64_t key)
{
    return interval_at(accounts, key);
}

struct charge accounts_charge(struct interval_tree *accounts, const struct call *call);
void accounts_refund(const struct charge *charge);

/* The object now takes `bytes`, for a caller that asked for `size`. */
void accounts_recharge(struct charge *charge, uint64_t bytes, uint64_t size);

/* Fills zeroed `largest` with those who hold most, largest first. */
void accounts_largest_holders(const struct account *account, struct holder *largest, size_t count);
