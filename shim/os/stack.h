/* Call stacks: cheap to take, and kept and named once for each path of calls. Their number is
 * bounded: past some thousands, a new one is cut to its inner frames. Under Python, the
 * thread's Python frames follow the native ones.
 * None of these takes a lock, calls malloc, is a cancellation point or changes errno. */
#pragma once

#include "common/contract/frames.h"

/* Fills `callers` with the return addresses beyond this library, and gives their number. */
size_t stack_callers(const void **callers, size_t most);

/* The id of the caller's stack, the same for the same frames, and good for ever. NULL if none can
 * be taken. */
COLD const void *stack_here(void);

/* Whether this library has been entered, left for other code, and entered again. */
bool stack_has_outer_call(void);

/* Its frames, without this library's own; none for NULL. They too are good for ever. */
const struct frames *stack_frames(const void *id);

/* This call's path: the first few frames from its owner's on; good for ever. With
 * `is_whole` a stack is taken. Without, only `caller`, a return address, is looked at, which is
 * quick, and gives NULL if that lies in a runtime. */
const struct frames *stack_call_path(const void *caller, bool is_whole);

/* How many stacks have been cut, or dropped, for lack of room. */
uint64_t stack_count_shortened(void);
