/* Keeps the ledger in step with what the driver does.
 *
 * Other calls come and go while the driver runs. Three habits keep the ledger right meanwhile: a
 * map claims its range before the driver sees it; a new object evicts whatever held its address or
 * handle; and an object is removed by the number of the call that made it, so a late removal cannot
 * take its successor. The same habits let a log be replayed whose records are out of order. */
#pragma once

#include "common/core/core.h"

/* Before the driver sees a Map. Takes the step's entry if it uses it. */
void settle_claim(struct step *step);

/* Removes the map that call `seq` made at `address`, as `call` has undone it. */
void settle_drop_map(struct ledger *ledger, const struct call *call, uintptr_t address,
                     uint64_t seq);

/* After any call. Uses or frees the step's entry. */
void settle_call(struct step *step);
