/* The rule about what is never given back. It is for when no more calls will come, which only the
 * tool can know. */
#pragma once

#include "common/finding/finding.h"
#include "common/ledger/ledger.h"

/* False where nothing is held. */
bool leak_find(const struct ledger *ledger, struct finding *finding);
