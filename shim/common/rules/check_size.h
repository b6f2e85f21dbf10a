/* The rules about sizes and addresses that do not fit their page. */
#pragma once

#include "common/rules/review.h"

/* For a call that has returned. */
void check_sizes(struct review *review);
