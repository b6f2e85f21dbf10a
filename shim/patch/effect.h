/* What the patch has come to for one call: what it added, and whether the program needed it. */
#pragma once

#include "common/ledger/step.h"

/* Before settle_begin. Sets `needs_switch`. */
void effect_foresee(struct step *step);

/* Once the patch has sent the call. Completes the outcome. */
void effect_sum_up(struct step *step);

/* Whether the patch has got the call through, or changed what the program is told. Growing a
 * Reserve that would have passed, and undoing what the patch has made, only serve those. */
bool effect_mattered(const struct step *step);
