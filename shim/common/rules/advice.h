/* The one source of advice on fix modes.
 *
 * A program stops at its first refusal, and callers that round to, multiply or ignore an answer
 * make the same calls until then. So advice rests on what the ledger shows, and its cost is a
 * lower bound. */
#pragma once

#include "common/rules/review.h"

/* Gives a finding about a refused size, address or offset its remedy, once its query is blamed. */
void advise(const struct review *review, struct finding *finding);

/* The same for memory that has run out because of the fix. */
void advise_on_memory(const struct review *review, struct finding *finding);

/* Whether a process's later remedy should be shown in place of an earlier one, so that all of its
 * findings name one mode. */
bool advice_supersedes(const struct remedy *later, const struct remedy *earlier);
