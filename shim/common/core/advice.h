/* The one source of advice on fix modes.
 *
 * A program stops at its first refusal, and callers that round to, multiply or ignore an answer
 * make the same calls until then. So advice rests on what the ledger shows, and its cost is a
 * lower bound. */
#pragma once

#include "common/core/core.h"

/* The remedy for a finding about a refused size, address or offset, once its query is blamed. */
struct remedy advise(const struct step *step, struct finding *finding);

/* The remedy for memory that has run out because of the fix. */
struct remedy advise_on_memory(const struct step *step);

/* Whether a process's later remedy should be shown in place of an earlier one, so that all of its
 * findings name one mode. */
bool advice_supersedes(const struct remedy *later, const struct remedy *earlier);
