/* The one step from evidence to a verdict and a status. Every command and format prints this. */
#pragma once

#include "base/status.h"

#include <stdbool.h>

/* Each member has to be shown, so that a zeroed one passes nothing. */
struct evidence {
    bool has_failing_finding; /* it reaches --fail-on, and no suppression can be meant for it */
    bool needed_forbidden_fix;
    bool has_no_gap;     /* no record, process or kernel is missing that may hide a failure */
    bool saw_something;  /* a call to virtual memory, or an ordinary allocation */
    bool saw_everything; /* every process and every kernel, to a good end */
    bool found_nothing;  /* no error or warning, suppressed or not, and no act of the fix */
};

enum verdict_kind {
    VERDICT_NOT_SHOWN,
    VERDICT_FINDINGS,
    VERDICT_NEEDS_FIX,
    VERDICT_NO_CALLS,
    VERDICT_NO_ERRORS,
    VERDICT_CLEAN
};

struct verdict {
    enum verdict_kind kind;
    enum status status;
    const char *name; /* in JSON */
};

struct verdict verdict_from(struct evidence evidence);
