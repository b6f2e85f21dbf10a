/* Keeps the ledger in step with what the driver does.
 *
 * Other calls come and go while the driver runs. Three habits keep the ledger right meanwhile: a
 * map claims its range before the driver sees it; a new object evicts whatever held its address or
 * handle; and an object is removed by the number of the call that made it, so a late removal cannot
 * take its successor. The same habits let a log be replayed whose records are out of order. */
#pragma once

#include "common/core/view.h"

/* Before the driver sees a Map. Takes `*entry` if it uses it. */
void settle_claim(struct ledger *ledger, const struct call *call, struct ledger_entry **entry);

/* Removes the map that call `seq` made at the start of `span`. */
void settle_drop_map(struct ledger *ledger, struct span span, uint64_t seq);

/* After any call. Uses or frees `entry`. */
void settle_call(struct ledger *ledger, const struct call *call, const struct view *view,
                 struct ledger_entry *entry);
