/* The rule of last resort: it says what a result means for a call. */
#pragma once

#include "common/rules/review.h"

/* For a call that has failed, and that no other rule has explained. */
COLD void check_failure(struct review *review);
