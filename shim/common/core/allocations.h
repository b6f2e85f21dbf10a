/* The ledger's ordinary allocations, those of zeMemAllocDevice and its kin. They are many, so they
 * are only charged to their accounts, and no rule runs on them unless something goes wrong. */
#pragma once

#include "common/core/ledger.h"

void allocations_add(struct ledger *ledger, struct account *account, const struct frames *maker,
                     uintptr_t address, size_t size, bool is_shared);

/* Returns its account, or NULL if none starts at this address. */
struct account *allocations_remove(struct ledger *ledger, uintptr_t address);

/* The allocation that holds `address` has been made resident on `device`, or evicted from it. */
void allocations_set_resident(struct ledger *ledger, uintptr_t address, struct account *device,
                              bool is_resident);
