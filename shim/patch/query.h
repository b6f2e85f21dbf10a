/* The answer to a page-size query. */
#pragma once

#include "patch/patch.h"

void patch_query(const struct patch *patch, struct step *step, size_t *page_size);
