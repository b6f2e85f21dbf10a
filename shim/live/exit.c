/* The last records of a process that ends normally. */
#include "live/clues.h"
#include "live/progress.h"
#include "live/session.h"
#include "live/state.h"
#include "live/statements.h"
#include "output/publish.h"
#include "patch/switch.h"

/* The log stays open: the destructors of the program's own libraries run later, and make calls. */
__attribute__((destructor)) static void at_exit(void)
{
    /* The switch also serves calls that are bound past the library, so an audit must hear of it. */
    if (switch_was_given())
        session_reach(STAGE_ALLOCATING);
    if (switch_was_given() && config_now()->has_log && config_now()->is_private)
        session_reach(STAGE_LOGGING);
    if (!session_has_reached(STAGE_LOGGING))
        return;
    this_process.is_exiting = true;
    clues_log_latest();
    const struct totals totals = statements_write_last();
    publish_end(session_exit_status(), state.last_seq, &totals);
    progress_write_at_very_end();
}
