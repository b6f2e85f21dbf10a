/* The two calls that take a range of maps. */
#pragma once

#include "patch/patch.h"

void patch_unmap(const struct patch *patch, struct step *step);

/* For `range_is_patched`, once the view has been taken. It takes no lock, and never goes by the
 * attribute that the reservation has, which another thread may change. */
bool patch_takes_set(const struct step *step);
void patch_set_access(const struct patch *patch, struct step *step);
