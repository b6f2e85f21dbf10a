/* The last records of a process that ends normally. */
#include "live/cards.h"
#include "live/clues.h"
#include "live/session.h"
#include "output/publish.h"

/* The log stays open: the destructors of the program's own libraries run later, and make calls. */
__attribute__((destructor)) static void at_exit(void)
{
    if (!session_has_begun())
        return;
    clues_log_latest();
    const struct totals totals = cards_log_all();
    publish_end(session_exit_status(), session_last_seq(), &totals);
}
