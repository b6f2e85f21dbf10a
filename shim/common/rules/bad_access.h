/* The rule about a kernel or a copy that the simulator has caught at a wrong address. */
#pragma once

#include "common/finding/finding.h"
#include "common/ledger/ledger.h"

/* Fills in a finding with what the ledger knows of that address. `accessor` must outlive it. */
void bad_access_explain(const struct ledger *ledger, const char *accessor, uintptr_t address,
                        bool is_write, struct finding *finding);

/* Puts such a finding down to an ordinary allocation that was freed at `stack`. */
void bad_access_blame_free(struct finding *finding, uintptr_t address, uint64_t size,
                           const void *stack);
