#include "analysis/verdict.h"

struct verdict verdict_from(struct evidence evidence)
{
    /* What is missing could only add to a failure that has been seen. */
    if (evidence.has_failing_finding)
        return (struct verdict){VERDICT_FINDINGS, STATUS_FINDINGS, "findings"};
    if (evidence.needed_forbidden_fix)
        return (struct verdict){VERDICT_NEEDS_FIX, STATUS_FINDINGS, "needs-fix"};
    if (!evidence.has_no_gap)
        return (struct verdict){VERDICT_NOT_SHOWN, STATUS_TROUBLE, "not-shown"};
    if (!evidence.saw_something)
        return (struct verdict){VERDICT_NO_CALLS, STATUS_NO_CALLS, "no-calls"};
    if (!evidence.saw_everything || !evidence.found_nothing)
        return (struct verdict){VERDICT_NO_ERRORS, STATUS_CLEAN, "no-errors"};
    return (struct verdict){VERDICT_CLEAN, STATUS_CLEAN, "clean"};
}
