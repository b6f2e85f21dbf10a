/* Decides which clues get a record. */
#include "live/clues.h"
#include "live/session.h"
#include "live/state.h"
#include "os/guest.h"
#include "os/stack.h"
#include "output/publish.h"

/* The last record of a call has no stack, since it stands for later ones from anywhere. */
enum {
    WITH_STACKS = 8,
    MOST_RECORDS = 64
};

COLD static void write_clue(struct clue clue, bool with_stack)
{
    KEEP_ERRNO;
    session_reach(STAGE_LOGGING);
    publish_clue(clue, with_stack ? stack_here() : NULL);
}

void clues_note(struct clue clue)
{
    if (state_is_held() || !session_is_active())
        return;
    session_reach(STAGE_ALLOCATING);
    const bool is_watched = config_now()->watched == WATCHED_ALL || state.last_seq;
    if (!config_now()->has_log || !is_watched)
        return;
    struct logged_clues *logged = &this_process.clues;
    state_lock();
    const unsigned earlier = logged->of_call[clue.call].records;
    const bool is_news = logged->of_kind[clue.kind].logged_call != clue.call ||
                         logged->of_call[clue.call].result != clue.result;
    const bool is_written = earlier <= WITH_STACKS || (is_news && earlier < MOST_RECORDS);
    logged->of_kind[clue.kind].latest = clue;
    logged->of_kind[clue.kind].is_unwritten = is_news && !is_written;
    if (is_written) {
        logged->of_call[clue.call].records++;
        logged->of_call[clue.call].result = clue.result;
        logged->of_kind[clue.kind].logged_call = clue.call;
    }
    state_unlock();
    if (is_written)
        write_clue(clue, earlier < WITH_STACKS);
}

void clues_log_latest(void)
{
    for (size_t kind = 0; kind < CLUE_KIND_COUNT && !state_is_held(); kind++) {
        state_lock();
        const struct clue latest = this_process.clues.of_kind[kind].latest;
        const bool is_unwritten = this_process.clues.of_kind[kind].is_unwritten;
        state_unlock();
        if (is_unwritten)
            write_clue(latest, false);
    }
}
