/* The rules about objects used out of turn. They judge the caller's sizes, not the sizes sent. */
#pragma once

#include "common/rules/review.h"

/* Before the driver sees the call, and once it has returned. */
void check_lifetimes_before(struct review *review);
void check_lifetimes_after(struct review *review);
