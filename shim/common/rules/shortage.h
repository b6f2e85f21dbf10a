/* Why a card could not give what was asked of it. A cause is named only where counts show it. */
#pragma once

#include "common/finding/finding.h"

/* For a finding that has the figures of a device's `account`, which may be NULL, and whose call
 * wanted `asked` bytes more: adds what is missing. If the call has failed, it also adds the counts,
 * and says where the difference between them lies. */
void shortage_explain(struct finding *finding, const struct account *account, uint64_t asked,
                      uint64_t ipc_closes);
