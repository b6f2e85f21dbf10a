/* A module's global variables, as the host sees them. */
#pragma once

#include "sim/spirv_ids.h"

/* Where the bytes are that kernels see. OpenCL has no standard way to ask an engine where it keeps
 * a variable, so the simulator keeps those that are meant for the host. */
enum variable_home {
    HOME_SIMULATOR,
    HOME_EITHER, /* no kernel writes it, so `bytes` is as good as the engine's copy */
    HOME_ENGINE
};

struct variable {
    struct variable *next;
    uint32_t id;
    enum variable_home home;
    size_t size;
    char *bytes;
    const char *alias; /* the host may ask by either; this lies behind `name` */
    char name[];
};

/* Adds the named ones to the front of `*list`. False without memory. */
bool variables_read(struct variable **list, const struct ids *ids);

/* Adds one of zeros, which no kernel is known to have. NULL without memory. */
struct variable *variables_add_unknown(struct variable **list, const char *name);

struct variable *variables_find(struct variable *list, const char *name);

/* As Intel's driver does, this ends the process with the message of a kernel's failed `assert`. */
void variables_check_assertions(const struct variable *list);

void variables_free(struct variable *list);
