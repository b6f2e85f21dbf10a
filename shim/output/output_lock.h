/* One thread at a time writes to stderr or the log. */
#pragma once

#include "common/base/text.h"

/* The lock nests. While it is held the thread cannot be cancelled, so no wrapped call becomes a
 * cancellation point. It is never held across a call to the dynamic linker. */
void output_lock(void);
void output_unlock(void);

/* An empty text too large for the host's stacks; one at a time, under the lock. */
struct text output_scratch(void);

void output_after_fork(void);
