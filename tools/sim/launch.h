/* A launch is a routine with its arguments and sizes. A Level Zero kernel is one that is still
 * being filled in, and a command holds a copy, since the kernel may change or go before the command
 * runs. */
#pragma once

#include "common/base/text.h"
#include "sim/modules.h"

struct launch {
    atomic_size_t holders;
    struct module *module;
    struct routine *routine;
    uint32_t offset[3], group_size[3], group_count[3];
    bool is_cooperative;
    ze_kernel_indirect_access_flags_t indirect_access; /* only to be given back */
    char arguments[];
};

/* These give a launch with one holder, or NULL without memory. */
struct launch *launch_create(struct module *module, struct routine *routine);
struct launch *launch_copy(const struct launch *original);
struct launch *launch_capture(ze_kernel_handle_t kernel, const ze_group_count_t *groups,
                              bool is_cooperative);

void launch_hold(struct launch *launch);
void launch_release(struct launch *launch);

/* As zeKernelSetArgumentValue: `value` is NULL for a null pointer or for local memory. */
ze_result_t launch_set_argument(struct launch *launch, uint32_t index, size_t size,
                                const void *value);
ze_result_t launch_set_group_size(struct launch *launch, const uint32_t size[3]);
void launch_set_group_count(struct launch *launch, const ze_group_count_t *groups);

/* As zeCommandListAppendLaunchKernelWithArguments gives them. */
void launch_override(struct launch *launch, const uint32_t group_size[3], void *const *arguments);

/* The bytes that each of its groups needs. */
uint64_t launch_local_memory(const struct launch *launch);

/* The error with which Intel's driver refuses to append it, or success. */
ze_result_t launch_refusal(const struct launch *launch);

/* Why this launch would not run right on the CPU, or NULL. */
const char *launch_obstacle(const struct launch *launch);

/* Intel's engine ends a sub-group with each row of its group, where a GPU goes on into the next.
 * That is legal, and oneMKL's dgemm is right either way, so the launch runs, in doubt. */
bool launch_has_cut_sub_groups(const struct launch *launch);

/* As engine_run. */
bool launch_run(const struct launch *launch, struct text *failure);
