/* Modules. One that the card would take and the engine cannot build is accepted all the same,
 * since most programs abort on a refusal, and its kernels are skipped. */
#pragma once

#include "sim/routines.h"
#include "sim/variables.h"

#include <level_zero/ze_api.h>
#include <stdatomic.h>

struct module {
    atomic_size_t holders; /* its handle, and each launch */
    bool is_native;        /* a GPU's own code, whose routines are added when asked for */
    struct routine *routines;
    struct variable *variables;
    void *program; /* the engine's, or NULL */
    char obstacle[320];
    void *binary; /* as zeModuleGetNativeBinary gives it */
    size_t binary_size;
};

void module_hold(struct module *module);
void module_release(struct module *module);

/* Why none of its kernels can run, or NULL. Hold the lock. */
const char *module_obstacle(const struct module *module);

/* Gives INVALID_KERNEL_NAME if the module is known to have no such kernel. */
ze_result_t module_find_routine(struct module *module, const char *name, struct routine **routine);
