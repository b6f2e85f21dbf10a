/* Making a physical object. */
#pragma once

#include "patch/patch.h"

void patch_create(const struct patch *patch, struct step *step, ze_physical_mem_desc_t *desc,
                  ze_physical_mem_handle_t *physical);
