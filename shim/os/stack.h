/* Call stacks: cheap to take, kept once for each call site, and named only when they are shown. */
#pragma once

#include "common/core/frames.h"

/* Both call into the dynamic linker: hold no lock. */

/* The id of the caller's stack, the same for the same frames, and good for ever. NULL if none can
 * be taken. */
COLD const void *stack_here(void);

/* Its frames, without this library's own; none for NULL. They too are good for ever. */
const struct frames *stack_frames(const void *id);

/* The return address behind one of those frames. */
const void *stack_address(const void *id, const struct frame *frame);
