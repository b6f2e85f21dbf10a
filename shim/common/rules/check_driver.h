/* The rules about what only some releases of the driver do. */
#pragma once

#include "common/rules/review.h"

/* Before the driver sees the call, and once it has returned. */
void check_driver_before(struct review *review);
void check_driver_after(struct review *review);
