/* Decides when a progress record is due. */
#include "live/progress.h"
#include "live/state.h"
#include "os/guest.h"
#include "output/record.h"

static bool is_wanted(void)
{
    return config_now()->record != DETAIL_CALLS && *config_now()->index;
}

static uint64_t calls_made(void)
{
    return state.last_seq + 1 - this_process.beginning.first_seq;
}

static void take(struct progress *progress)
{
    *progress = (struct progress){calls_made(), state.ledger.held, state.ledger.totals};
    this_process.calls_at_progress = progress->calls;
}

void progress_take(struct progress *progress)
{
    const uint64_t last = this_process.calls_at_progress;
    const bool each_is_due = last < PROGRESS_IN_FULL || this_process.has_outlived_destructors;
    progress->calls = 0;
    if (is_wanted() && (each_is_due || calls_made() > last + last / 8))
        take(progress);
}

void progress_write(const struct progress *progress)
{
    if (progress->calls)
        record_progress(progress);
}

static void write_last(int status, void *unused)
{
    (void)status, (void)unused;
    KEEP_ERRNO;
    struct progress progress;
    if (state_is_held() || this_process.stage < STAGE_CALLING)
        return;
    state_lock();
    this_process.has_outlived_destructors = true;
    take(&progress);
    state_unlock();
    progress_write(&progress);
}

/* exit also runs a handler that is registered while it runs the destructors, after them all. */
void progress_write_at_very_end(void)
{
    if (is_wanted())
        on_exit(write_last, NULL);
}
