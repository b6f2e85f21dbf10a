/* The last records of a process that ends normally. */
#include "live/clues.h"
#include "live/session.h"
#include "live/state.h"
#include "live/statements.h"
#include "output/publish.h"

/* The log stays open: the destructors of the program's own libraries run later, and make calls. */
__attribute__((destructor)) static void at_exit(void)
{
    if (!session_has_reached(STAGE_LOGGING))
        return;
    this_process.is_exiting = true;
    clues_log_latest();
    const struct totals totals = statements_write_last();
    publish_end(session_exit_status(), state.last_seq, &totals);
}
