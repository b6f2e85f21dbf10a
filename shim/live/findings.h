/* The way out for a finding. */
#pragma once

#include "common/finding/finding.h"

/* Publishes it, and passes the debugger's breakpoint. `stack` is an id of os/stack.h. Hold no
 * lock. */
COLD void findings_report(const struct finding *finding, const void *stack);
