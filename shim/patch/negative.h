/* A negative size that the program has rounded to the small page is refused by the driver as
 * released. Under the switch it would reach code that aborts, or wraps round. */
#pragma once

#include "common/ledger/step.h"

/* If this is such a call, gives it the refusal that it would have had, and returns true. */
bool negative_is_refused(struct step *step);
