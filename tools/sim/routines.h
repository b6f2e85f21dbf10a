/* A routine is a kernel as its module defines it, apart from any arguments. */
#pragma once

#include "common/base/text.h"
#include "sim/spirv_ids.h"

#include <level_zero/ze_api.h>

enum parameter_kind {
    PARAMETER_VALUE,
    PARAMETER_POINTER,
    PARAMETER_LOCAL /* its argument is a size_t: how much memory each group gets */
};

struct parameter {
    enum parameter_kind kind;
    size_t offset, size; /* within a launch's block of arguments */
};

/* What a kernel does, itself or in a function that it calls. */
enum routine_use {
    USES_SUB_GROUPS = 1 << 0,
    USES_DEVICE_BARRIER = 1 << 1,
    USES_SUB_GROUP_OPERATIONS = 1 << 2, /* and not only their ids */
    USES_THOSE_AMONG_BRANCHES = 1 << 3, /* where sub-groups may go different ways */
    USES_UNKNOWN_TYPE = 1 << 4,         /* for a parameter, such as an image */
    USES_DOUBLES = 1 << 5
};

struct routine {
    struct routine *next;
    char *name;
    char *title; /* the name as the program's source has it */
    uint32_t function;
    unsigned uses;
    uint32_t group_size[3], sub_group_size; /* 0 where the kernel requires none */
    uint64_t local_memory;                  /* of its own variables */
    struct parameter *parameters;
    uint32_t parameter_count;
    size_t arguments_size;

    void *built; /* the engine's own, from the first launch on */
    bool told_of_skip, told_of_slowness, told_of_cut;
};

/* The size of its sub-groups, whether or not it requires one. */
uint32_t routine_sub_group(const struct routine *routine);

/* The error with which Intel's driver refuses this size for its groups, or success. */
ze_result_t routine_group_refusal(const struct routine *routine, const uint32_t size[3]);

/* The error with which that driver refuses its whole module under these build flags, or success.
 * It says why in `log`. */
ze_result_t routine_module_refusal(const struct routine *routine, const char *flags,
                                   struct text *log);

/* Each of these adds to the front of `*list`, and is false without memory. */
bool routines_read(struct routine **list, const struct ids *ids);
bool routines_add(struct routine **list, const char *name); /* one of which nothing else is known */

void routines_free(struct routine *list);
