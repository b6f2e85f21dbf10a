/* Keeps the ledger in step with what the driver does with each call.
 *
 * Other calls come and go while the driver runs. Three habits keep the ledger right meanwhile: a
 * map enters it before the driver sees the call; a new object evicts whatever held its address or
 * handle; and an object is removed by the number of the call that made it, so a late removal cannot
 * take its successor. The same habits let a log be replayed whose records are out of order. */
#pragma once

#include "common/ledger/step.h"

/* Before the driver sees the call. Takes the view, enters a Map, and refunds a Destroy.
 * `origin_seq` must be 0, unless a log has given it. Memory for a new object is taken now, so that
 * the patch grows nothing that is then forgotten. */
void settle_begin(struct ledger *ledger, struct step *step);

/* Once the outcome is known. Every settle_begin needs one. */
void settle_end(struct ledger *ledger, struct step *step);

/* For an Unmap that goes map by map: the one that call `seq` made at `span` has gone. */
void settle_unmapped(struct ledger *ledger, struct span span, uint64_t seq);

/* An unknown driver may have kept a Map that failed, or lost a map in a Set. Gives the address at
 * which to look, for `outcome.seen_size`, before settle_end; or 0. */
uintptr_t settle_wants_look(const struct step *step);
