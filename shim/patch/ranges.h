/* The two calls that take a range of maps. */
#pragma once

#include "patch/patch.h"

void patch_unmap(const struct patch *patch, struct step *step);

/* For `range_is_patched`, once the view has been taken. The state lock may be held. */
bool patch_takes_set(const struct patch *patch, const struct step *step);
void patch_set_access(const struct patch *patch, struct step *step);
