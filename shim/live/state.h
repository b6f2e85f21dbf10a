/* What the library knows of its process, and the lock on it. */
#pragma once

#include "common/core/core.h"

/* Use it under the lock; only `fix` never changes once a call has begun. */
extern struct core state_core;

/* Also guards the contexts. It is held for bookkeeping only, never across a call to the driver, the
 * dynamic linker or the output. */
void state_lock(void);
void state_unlock(void);

/* By this thread, which has then come here from a signal handler or from the host's malloc. The
 * lock nests, so that such a handler can fork. */
bool state_is_held(void);

/* The bounds of all that was ever mapped, which spare most inquiries the lock. Widen them
 * under it. */
void state_widen_mapped(const struct call *map);
bool state_may_be_mapped(uintptr_t address);

/* Until the fix has made an object or a map, the calls that only look at those need no lock. */
void state_note_fix(void);
bool state_has_fixes(void);
