/* A finding that is ready for stderr and for the log. */
#pragma once

#include "common/finding/finding.h"

struct worded_finding {
    const struct finding *finding;
    const struct frames *stack, *query_stack;
    const char *message;
    const char *test; /* "" where the runner names none */
};
