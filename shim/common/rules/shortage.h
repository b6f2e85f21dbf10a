/* Why a card could not give what was asked of it. A cause is named only on evidence. */
#pragma once

#include "common/finding/finding.h"

/* Adds the figures to a finding about a device's `account`, which may be NULL, and of which the
 * call wanted `asked` bytes more. Where its cause is device_memory_full and the card is not full by
 * what the process holds, it gets the cause that the evidence supports. */
void shortage_explain(struct finding *finding, const struct account *account, uint64_t asked,
                      uint64_t ipc_closes);
