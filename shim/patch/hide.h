/* The calls that look at memory without changing it. Where the patch has grown something, they show
 * the program what it asked for. */
#pragma once

#include "patch/patch.h"

void patch_get_access(const struct patch *patch, struct step *step,
                      ze_memory_access_attribute_t *access, size_t *extent);

/* These are not recorded, and so have no step. */

ze_result_t patch_address_range(const struct patch *patch, ze_context_handle_t context,
                                const void *address, void **base, size_t *size);
ze_result_t patch_allocation_properties(const struct patch *patch, ze_context_handle_t context,
                                        const void *address,
                                        ze_memory_allocation_properties_t *properties,
                                        ze_device_handle_t *device);
ze_result_t patch_physical_properties(const struct patch *patch, ze_context_handle_t context,
                                      ze_physical_mem_handle_t physical,
                                      struct _ze_physical_mem_properties_t *properties);
