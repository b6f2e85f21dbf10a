/* What the simulator tells the library, if it finds these. None is for a signal handler. */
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

/* Gives an id for the stack of an ordinary allocation's free. With that, a later access to those
 * bytes is told of through zealign_on_use_after_free. */
EXPORT const void *zealign_on_free(void);
EXPORT void zealign_on_use_after_free(const char *accessor, const void *address, bool is_write,
                                      const void *freed, size_t size, const void *stack);

void zealign_on_skipped_kernel(const char *kernel, const char *reason)
{
    KEEP_ERRNO;
    if (!session_is_active())
        return;
    session_reach(STAGE_LOGGING);
    publish_skipped_kernel(kernel, reason);
}

const void *zealign_on_free(void)
{
    KEEP_ERRNO;
    return session_is_active() && !state_is_held() ? stack_here() : NULL;
}

void zealign_on_use_after_free(const char *accessor, const void *address, bool is_write,
                               const void *freed, size_t size, const void *stack)
{
    KEEP_ERRNO;
    if (!session_is_active() || state_is_held())
        return;
    session_reach(STAGE_LOGGING);
    struct finding finding;
    state_lock();
    bad_access_explain(&state.ledger, accessor, (uintptr_t)address, is_write, &finding);
    state_unlock();
    if (freed)
        bad_access_blame_free(&finding, (uintptr_t)freed, size, stack);
    findings_report(&finding, stack_here());
}

void zealign_on_bad_access(const char *accessor, const void *address, bool is_write)
{
    zealign_on_use_after_free(accessor, address, is_write, NULL, 0, NULL);
}
