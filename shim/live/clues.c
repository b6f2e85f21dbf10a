/* Decides which clues get a record. */
#include "live/clues.h"
#include "live/session.h"
#include "live/state.h"
#include "os/guest.h"
#include "os/stack.h"
#include "output/publish.h"
#include "output/setup.h"

/* The last record of a call has no stack, since it stands for later ones from anywhere. */
enum {
    WITH_STACKS = 8,
    MOST_RECORDS = 64
};

/* Under the state lock. */
static struct {
    unsigned records;
    ze_result_t result; /* in the latest of them */
} calls[CALL_COUNT];
static struct {
    struct clue latest;
    enum call_id logged_call;
    bool is_unwritten;
} kinds[CLUE_KIND_COUNT];

COLD static void write_clue(struct clue clue, bool with_stack)
{
    KEEP_ERRNO;
    session_begin_log();
    publish_clue(clue, with_stack ? stack_here() : NULL);
}

void clues_note(struct clue clue)
{
    if (state_is_held() || !session_is_active() || !setup.has_log)
        return;
    state_lock();
    const unsigned earlier = calls[clue.call].records;
    const bool is_news =
        kinds[clue.kind].logged_call != clue.call || calls[clue.call].result != clue.result;
    const bool is_written = earlier <= WITH_STACKS || (is_news && earlier < MOST_RECORDS);
    kinds[clue.kind].latest = clue;
    kinds[clue.kind].is_unwritten = is_news && !is_written;
    if (is_written) {
        calls[clue.call].records++;
        calls[clue.call].result = clue.result;
        kinds[clue.kind].logged_call = clue.call;
    }
    state_unlock();
    if (is_written)
        write_clue(clue, earlier < WITH_STACKS);
}

void clues_log_latest(void)
{
    for (size_t kind = 0; kind < CLUE_KIND_COUNT && !state_is_held(); kind++) {
        state_lock();
        const struct clue latest = kinds[kind].latest;
        const bool is_unwritten = kinds[kind].is_unwritten;
        state_unlock();
        if (is_unwritten)
            write_clue(latest, false);
    }
}
