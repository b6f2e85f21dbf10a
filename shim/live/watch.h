/* The one way of every recorded call. A wrapper describes the call in `step.call`, and then:
 *
 *     if (!watch_begin(&watch, loader, caller))
 *         return the real call;
 *     have the patch send it;
 *     return watch_end(&watch);
 */
#pragma once

#include "common/rules/review.h"
#include "patch/patch.h"

/* Only `step.call` need be set: the rest is large, and is filled in on the way. */
struct watch {
    struct step step;
    struct patch patch;
    struct review review;
    unsigned outer_calls;
};

/* Numbers the call, gathers its facts, enters it in the ledger, and reports what may crash the
 * driver. False if it is only to be passed on. `caller` is the wrapper's return address. */
bool watch_begin(struct watch *watch, const struct loader *loader, const void *caller);

/* Settles the ledger, runs the other rules, and writes the call and its findings. Returns the
 * outcome's result, and leaves errno as the driver did. */
ze_result_t watch_end(struct watch *watch);

/* For an object that could not be noted, for want of memory. The run then has no verdict. */
COLD void watch_owns_up_to_loss(void);
