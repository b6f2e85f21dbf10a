/* The refusals that the switch takes away by accident. A negative size that has been rounded to the
 * small page would reach code that aborts, or wraps round. And the rounding bug of drivers before
 * 24.45 would let through other sizes that no page allows. */
#pragma once

#include "common/ledger/step.h"

/* If this is such a call, gives it the refusal that it would have had, and returns true. */
bool refusal_is_kept(struct step *step);
