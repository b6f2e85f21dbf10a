/* The one lock on what the library knows of its process: the ledger, the rules' history, the
 * contexts and the heap. It is held for bookkeeping only, never across a call to the driver, the
 * dynamic linker or the output. The function that takes it is the one that lets it go.
 *
 * No code of ours takes it twice. It nests only so that a signal handler can fork. */
#pragma once

#include <stdbool.h>

void state_lock(void);
void state_unlock(void);

/* True if this thread already holds the lock, having come back in from a signal handler or from the
 * host's malloc. The state may then be half changed. */
bool state_is_held(void);
