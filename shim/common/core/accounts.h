/* How much is held of each device's memory, of the host's, and of the address space; and by whom.
 * Physical objects and ordinary allocations are in the same accounts. */
#pragma once

#include "common/base/interval.h"
#include "common/core/call.h"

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
    /* `bytes` when the account last peaked, if it has changed since: see bytes_at_peak. */
    uint64_t at_peak, peak_number;
};

struct account {
    struct interval key;
    struct card card;
    bool has_card, told_of_excess;
    uint64_t bit; /* that stands for it in a set of accounts; 0 beyond the first 64 */
    uint64_t bytes, objects;
    uint64_t padding;  /* the part of the bytes that the fix added */
    uint64_t shared;   /* the part that can move to the host, and so may exceed the device */
    uint64_t borrowed; /* of other devices' memory, made resident here; not among the bytes */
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

/* The account that a call draws on. A Map is on the host if its object is. */
static inline uint64_t accounts_key(const struct call *call, bool on_host)
{
    return call->id == CALL_RESERVE   ? ACCOUNT_ADDRESSES
           : on_host || !call->device ? ACCOUNT_HOST
                                      : (uintptr_t)call->device;
}

/* The account with this key, which is made if it is new. NULL without memory. */
struct account *accounts_open(struct interval_tree *accounts, uint64_t key);

/* For a new object, of which the caller asked for `size` and the driver holds `bytes`. */
struct charge account_charge(struct account *account, const struct frames *maker, uint64_t bytes,
                             uint64_t size, uint64_t rounded);
void account_recharge(struct charge *charge, uint64_t bytes, uint64_t size);
void account_refund(struct charge *charge);

static inline bool account_is_newly_overfull(const struct account *account)
{
    return account->card.size && account->bytes - account->shared > account->card.size &&
           !account->told_of_excess;
}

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
