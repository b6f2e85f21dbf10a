/* Making and freeing a reservation. */
#pragma once

#include "patch/patch.h"

void patch_reserve(const struct patch *patch, struct step *step, void **address);
void patch_free(const struct patch *patch, struct step *step);
