/* What the library knows of its process. Use it under the state lock. */
#pragma once

#include "common/ledger/ledger.h"
#include "common/rules/history.h"
#include "os/state_lock.h"
#include "patch/patch.h"

#include <stdatomic.h>

extern struct ledger state_ledger;

/* Its `fix` is set by the first recorded call. Read it only after that, with or without the lock.
 */
extern struct history state_history;

/* Until the patch has grown something, the calls that only look at memory need no lock. */
extern atomic_bool state_has_padding;

static inline struct patch state_patch(const struct loader *loader)
{
    return (struct patch){state_history.fix, &state_ledger, loader};
}
