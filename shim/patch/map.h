/* Mapping an object: as it is, grown, or not at all. */
#pragma once

#include "patch/patch.h"

void patch_map(const struct patch *patch, struct step *step);
