/* What the simulator tells the library, if it finds these. Neither is for a signal handler. */
#include "common/rules/bad_access.h"
#include "live/findings.h"
#include "live/session.h"
#include "live/state.h"
#include "os/guest.h"
#include "os/stack.h"
#include "output/publish.h"

/* For each launch that it does not run. */
EXPORT void zealign_on_skipped_kernel(const char *kernel, const char *reason);

/* `accessor` is a kernel's name, or words such as "a copy". */
EXPORT void zealign_on_bad_access(const char *accessor, const void *address, bool is_write);

void zealign_on_skipped_kernel(const char *kernel, const char *reason)
{
    KEEP_ERRNO;
    if (!session_is_active())
        return;
    session_reach(STAGE_LOGGING);
    publish_skipped_kernel(kernel, reason);
}

void zealign_on_bad_access(const char *accessor, const void *address, bool is_write)
{
    KEEP_ERRNO;
    if (!session_is_active() || state_is_held())
        return;
    session_reach(STAGE_LOGGING);
    struct finding finding;
    state_lock();
    bad_access_explain(&state.ledger, accessor, (uintptr_t)address, is_write, &finding);
    state_unlock();
    findings_report(&finding, stack_here());
}
