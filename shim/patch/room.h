/* The patch's questions to the ledger about the addresses around a Map. Each takes the state lock,
 * so that checking for room and claiming it are one step. Each gives false, and leaves an objection
 * and its obstacle in the step, where there is no room. */
#pragma once

#include "patch/patch.h"

/* Whether the Map keeps clear of what other maps have claimed. */
COLD bool room_is_unclaimed(const struct ledger *ledger, struct step *step);

/* Makes `sent_size` the size to send, and claims the padding. */
COLD bool room_claim_padding(const struct patch *patch, struct step *step, size_t sent_size);

/* Claims the addresses of the whole object, for a Map of a part. An overlap that the driver would
 * have allowed without its switch too is the program's own, and is no obstacle. */
COLD bool room_claim_rest(struct ledger *ledger, struct step *step);
