/* Decides when a count is worth a record. */
#include "output/tally.h"
#include "os/lasting.h"
#include "os/process.h"
#include "output/record.h"
#include "output/this_process.h"

#define LONGEST_SILENCE_NS UINT64_C(600000000000)

struct tally *tally_for(uint64_t key)
{
    static struct tally spare;
    struct interval_tree *tallies = &this_process.tallies;
    struct tally *tally = interval_at(tallies, key);
    if (!tally && (tally = lasting_allocate(sizeof *tally))) {
        interval_insert(tallies, &tally->key, key, 1);
        tally->number = tallies->count;
    }
    return tally ? tally : memset(&spare, 0, sizeof spare);
}

static void write_count(struct tally *tally)
{
    if (tally->unwritten_count)
        record_count(tally->number, tally->unwritten_count, tally->unwritten_bytes);
    tally->unwritten_count = tally->unwritten_bytes = 0;
    tally->written_ns = process_time_ns();
}

/* A count is written whenever it has doubled, so that a process that dies has told at least half,
 * and after ten minutes, so that the log shows until when a server went on. */
bool tally_wants_record(struct tally *tally, unsigned limit, uint64_t bytes)
{
    tally->count++;
    if (tally->logged_in_full < limit) {
        tally->written_ns = process_time_ns();
        tally->logged_in_full++;
        return true;
    }
    tally->unwritten_bytes += bytes;
    const bool has_doubled = 2 * ++tally->unwritten_count > tally->count;
    if (has_doubled || this_process.is_exiting ||
        process_time_ns() - tally->written_ns > LONGEST_SILENCE_NS)
        write_count(tally);
    return false;
}

void tally_write_all(void)
{
    INTERVAL_FOR_ALL (struct tally, tally, &this_process.tallies)
        write_count(tally);
}
