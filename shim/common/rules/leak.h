/* The rule about what is never given back. It is for when no more calls will come, which only the
 * tool can know. */
#pragma once

#include "common/finding/finding.h"
#include "common/ledger/ledger.h"

/* False where no virtual memory is held. The paths are those of the account that holds most, and
 * last as long as the ledger. */
bool leak_find(const struct ledger *ledger, struct finding *finding);
