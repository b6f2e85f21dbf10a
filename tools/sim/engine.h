/* The engine: an OpenCL library for the CPU, which builds SPIR-V and runs it on the process's own
 * memory. It is optional, and is opened for the first build. Do not hold the lock to build or run.
 */
#pragma once

#include "common/base/text.h"
#include "sim/routines.h"

#define ENGINE_EXITING "the process is exiting"

/* A launch's extent on each axis, in work-items. */
struct grid {
    size_t offset[3], size[3], group_size[3];
};

void engine_start(void);

/* Why no kernel can run in this process, or NULL if nothing is known against it. */
const char *engine_absence(void);

/* Ask after a build. */
bool engine_is_intels(void);

/* Links the parts into a program. If it cannot, it gives NULL, and says why in `failure` unless
 * the engine is absent. */
void *engine_build(const struct spirv *parts, size_t count, struct text *failure);
void engine_release(void *program, struct routine *routines);

/* Where a program keeps a global variable; NULL if there is no program, or the engine cannot say.
 */
void *engine_find_global(void *program, const char *name);

/* Returns when the kernel has ended, or false with a `failure`. Call it from one thread only. */
bool engine_run(void *program, struct routine *routine, const char *arguments,
                const struct grid *grid, struct text *failure);
