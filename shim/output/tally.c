/* Counts what happens again and again at one call site, so that the log need not repeat it. Hold
 * the output lock. */
#include "output/output.h"

static struct {
    struct interval_tree all;
    bool is_finished;
} tallies;

struct tally *tally_for(uint64_t key)
{
    struct tally *tally = interval_at(&tallies.all, key);
    if (!tally && (tally = calloc(1, sizeof *tally))) {
        interval_insert(&tallies.all, &tally->key, key, 1);
        tally->site = tallies.all.count;
    }
    return tally;
}

static void write_out(struct tally *tally)
{
    if (tally->unwritten_count)
        record_count(RECORD_count, tally->site, tally->unwritten_count, tally->unwritten_bytes);
    tally->unwritten_count = tally->unwritten_bytes = 0;
}

void tally_add(struct tally *tally, uint64_t bytes)
{
    tally->unwritten_bytes += bytes;
    if (2 * ++tally->unwritten_count > ++tally->count || tallies.is_finished)
        write_out(tally);
}

void tally_finish(void)
{
    INTERVAL_FOR_ALL (struct tally, tally, &tallies.all)
        write_out(tally);
    tallies.is_finished = true;
}

/* Not freed: a signal handler may have forked while one was in use. */
void tally_after_fork(void)
{
    tallies.all = (struct interval_tree){0};
}
