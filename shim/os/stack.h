/* Call stacks: cheap to take, kept once for each call site, and named only when they are shown. */
#pragma once

#include "common/core/frames.h"

/* All call into the dynamic linker: hold no lock. */

/* The id of the caller's stack, the same for the same frames, and good for ever. NULL if none can
 * be taken. */
COLD const void *stack_here(void);

/* Whether this library has been entered, left for other code, and entered again. True where no
 * stack can be taken. */
bool stack_has_outer_call(void);

/* Its frames, without this library's own; none for NULL. They too are good for ever. */
const struct frames *stack_frames(const void *id);

/* The first few frames of whoever made this call, from its owner's on; good for ever. With
 * `is_whole` a stack is taken. Without, only `caller`, a return address, is looked at, which is
 * quick, and gives NULL if that lies in a runtime. */
const struct frames *stack_maker(const void *caller, bool is_whole);
