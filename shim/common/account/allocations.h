/* The live ordinary allocations, those of zeMemAllocDevice and its kin. They are many, so they are
 * only charged to their accounts, and no rule runs on them unless something goes wrong. */
#pragma once

#include "common/account/accounts.h"

/* Starts zeroed. */
struct allocations {
    struct interval_tree live;
    uint64_t made;       /* all told */
    uint64_t ipc_closes; /* how many IPC handles the process has closed */
};

/* An allocation that is still noted at this address is refunded first: it went with its context.
 * Returns false without memory. */
bool allocations_add(struct allocations *allocations, struct accounts *accounts,
                     struct account *account, struct origin origin, uintptr_t address, size_t size);

/* What it takes to undo a free. */
struct freed {
    struct account *account; /* NULL if there was no such allocation */
    struct origin origin;
    uintptr_t address;
    size_t size;
    uint64_t borrowers;
    bool is_shared;
};

/* Refunds the allocation that holds `address`: Intel's driver takes any pointer into one. */
struct freed allocations_free(struct allocations *allocations, struct accounts *accounts,
                              uintptr_t address);

/* For a free that the driver has refused. */
void allocations_restore(struct allocations *allocations, struct accounts *accounts,
                         const struct freed *freed);

/* The allocation that holds `address` has been made resident on `device`, or evicted from it. */
void allocations_set_resident(struct allocations *allocations, struct accounts *accounts,
                              uintptr_t address, struct account *device, bool is_resident);

/* The charge of the allocation that holds all of this range; NULL if none does. */
const struct charge *allocations_charge_of(const struct allocations *allocations, uintptr_t address,
                                           size_t size);

/* The IPC handle has been taken of the allocation that holds `address`. */
void allocations_set_shared(struct allocations *allocations, uintptr_t address);

/* Forgets them all, and refunds nothing. */
void allocations_clear(struct allocations *allocations);
