/* Decides what is printed and what is logged, and counts what repeats. */
#include "output/publish.h"
#include "common/finding/wording.h"
#include "os/process.h"
#include "os/stack.h"
#include "output/console.h"
#include "output/log_file.h"
#include "output/output_lock.h"
#include "output/record.h"
#include "output/setup.h"

#define LONGEST_SILENCE_NS UINT64_C(600000000000)

static bool log_is_open, has_ended;

/* Counts what happens again and again at one call site, so that the log need not repeat it. */
struct tally {
    struct interval key;
    uint64_t site; /* its number in the log */
    uint64_t test; /* a hash of the name of the test that was last logged */
    unsigned logged_in_full;
    uint64_t count, unwritten_count, unwritten_bytes;
    uint64_t written_ns; /* when its count was last written */
};

static struct interval_tree tallies; /* under the output lock */

/* Without memory for a tally, its events have no site, and each gets a record. */
static struct tally *tally_for(uint64_t key)
{
    static struct tally spare;
    struct tally *tally = interval_at(&tallies, key);
    if (!tally && (tally = calloc(1, sizeof *tally))) {
        interval_insert(&tallies, &tally->key, key, 1);
        tally->site = tallies.count;
    }
    return tally ? tally : memset(&spare, 0, sizeof spare);
}

static void write_count(struct tally *tally)
{
    if (tally->unwritten_count)
        record_count(tally->site, tally->unwritten_count, tally->unwritten_bytes);
    tally->unwritten_count = tally->unwritten_bytes = 0;
    tally->written_ns = process_time_ns();
}

/* Whether this is among the first `limit`, which get records of their own. The count of the others
 * is written whenever it has doubled, so a process that dies has told at least half, and after ten
 * minutes, so that the log shows until when a server went on. */
static bool gets_record(struct tally *tally, unsigned limit, uint64_t bytes)
{
    tally->count++;
    if (tally->logged_in_full < limit) {
        tally->written_ns = process_time_ns();
        tally->logged_in_full++;
        return true;
    }
    tally->unwritten_bytes += bytes;
    const bool has_doubled = 2 * ++tally->unwritten_count > tally->count;
    if (has_doubled || has_ended || process_time_ns() - tally->written_ns > LONGEST_SILENCE_NS)
        write_count(tally);
    return false;
}

void publish_driver(uint32_t version, zel_version_t loader)
{
    output_lock();
    size_t i = 0;
    while (i < setup.driver_count && setup.drivers[i] != version)
        i++;
    if (i == setup.driver_count && i < COUNT_OF(setup.drivers)) {
        setup.loader = loader;
        setup.drivers[setup.driver_count++] = version;
        if (log_is_open)
            record_drivers(false);
    }
    output_unlock();
}

void publish_after_fork(void)
{
    output_after_fork();
    log_file_after_fork();
    tallies = (struct interval_tree){0}; /* not freed: a signal handler may have forked */
    log_is_open = false;
}

void publish_begin(void)
{
    if (log_is_open)
        record_drivers(true);
    for (enum log_kind kind = 0; kind < LOG_KIND_COUNT; kind++) {
        if (log_file_open(kind)) {
            record_start(kind);
            log_is_open = true;
        }
    }
}

/* The number by which a call's record names its maker, whose stack is logged once. */
static uint64_t site_of(const struct frames *maker)
{
    struct tally *tally = tally_for((uintptr_t)maker);
    if (!tally->count++ && tally->site)
        record_site(tally->site, maker);
    return tally->site;
}

/* Hold the output lock, for as long as the result is used. */
static const uint32_t *sites_of(const struct share paths[PATHS_LISTED])
{
    static uint32_t sites[PATHS_LISTED];
    for (size_t i = 0; i < PATHS_LISTED && paths[i].frames; i++)
        sites[i] = (uint32_t)site_of(paths[i].frames);
    return sites;
}

void publish_statement(const struct statement *statement)
{
    output_lock();
    if (log_is_open)
        record_memory(statement, sites_of(statement->paths));
    output_unlock();
}

void publish_clue(struct clue clue, const void *stack)
{
    const struct frames *frames = stack_frames(stack);
    output_lock();
    if (log_is_open)
        record_clue(clue, frames);
    output_unlock();
}

COLD static void announce_patch(const struct step *step)
{
    const char *name = call_names[step->call.id];
    if (step_is_resized(step))
        CONSOLE_SAY_ONCE(
            "ZEALIGN_FIX=%s is rewriting sizes, starting with call %" PRIu64 ", %s: %zu -> %zu",
            fix_mode_name(setup.fix), step->seq, name, step->call.size, step->outcome.sent_size);
    if (step->outcome.averted)
        CONSOLE_SAY_ONCE("ZEALIGN_FIX=fit is getting calls through that the driver would refuse, "
                         "starting with call %" PRIu64 ", %s of %zu bytes",
                         step->seq, name, step->call.size);
    if (step->outcome.repairs_range)
        CONSOLE_SAY_ONCE("the %s fix repaired call %" PRIu64
                         ", %s: this driver %s, so the range was "
                         "sent map by map",
                         setup.fix == FIX_FIT ? "fit" : "grow", step->seq, name,
                         step->call.id == CALL_UNMAP ? "unmaps only the first map of a range"
                                                     : "loses maps when their access changes");
}

SHARED void publish_call(const struct step *step)
{
    if (setup.has_log && setup.record == DETAIL_CALLS) {
        output_lock();
        record_call(step, step->call.id == CALL_CREATE && step->maker ? site_of(step->maker) : 0);
        output_unlock();
    }
    if (setup.print == DETAIL_NONE)
        return;
    if (step_is_resized(step) || step->outcome.averted || step->outcome.repairs_range)
        announce_patch(step);
    if (setup.print == DETAIL_CALLS)
        console_call(step);
}

void publish_finding(const struct finding *finding, const void *stack)
{
    static char message_bytes[8192];
    static char test_bytes[1024];
    const struct worded_finding worded = {finding, stack_frames(stack),
                                          stack_frames(finding->query_stack), message_bytes,
                                          test_bytes};
    output_lock();
    struct text test = text_over(test_bytes, sizeof test_bytes);
    process_put_test(&test);
    uint64_t kind = hash_string(finding->call, finding->accessor ? finding->accessor : "");
    kind = hash_number(hash_number(hash_number(kind, finding->rule), finding->cause),
                       finding->severity);
    struct tally *tally = setup.has_log ? tally_for(hash_number(kind, (uintptr_t)stack)) : NULL;
    if (tally && tally->test != hash_string(0, test.data)) { /* so that the log names every test */
        tally->test = hash_string(0, test.data);
        tally->logged_in_full = 0;
    }
    const bool logs = tally && gets_record(tally, FINDINGS_IN_FULL, 0);
    const bool prints = setup.print != DETAIL_NONE && console_has_room(finding->rule, test.data);
    if (logs || prints) {
        struct text message = text_over(message_bytes, sizeof message_bytes);
        finding_put_message(&message, finding, worded.stack, worded.query_stack);
    }
    if (logs)
        record_finding(&worded, tally->site, sites_of(finding->paths));
    if (prints)
        console_finding(&worded);
    output_unlock();
}

COLD void publish_fix(const struct step *step, const void *stack)
{
    if (!setup.has_log)
        return;
    stack = stack ? stack : stack_here();
    const struct frames *frames = stack_frames(stack);
    /* A grown Reserve or Map adds only addresses. */
    const bool takes_memory = call_is(step->call.id, ON(QUERY) | ON(CREATE));
    const uint64_t bytes = takes_memory ? step->outcome.added_bytes : 0;
    output_lock();
    struct tally *tally =
        tally_for(hash_number(hash_number(UINT64_MAX, step->call.id), (uintptr_t)stack));
    if (gets_record(tally, 1, bytes))
        record_fix(step, bytes, frames, tally->site);
    output_unlock();
}

void publish_skipped_kernel(const char *name, const char *reason)
{
    if (!setup.has_log)
        return;
    output_lock();
    struct tally *tally = tally_for(hash_string(hash_string(0, name), reason));
    if (gets_record(tally, 1, 0))
        record_kernel(name, reason, tally->site);
    output_unlock();
}

void publish_end(int status, uint64_t last_seq, const struct totals *totals)
{
    console_recall_findings(last_seq);
    if (!setup.has_log)
        return;
    output_lock();
    INTERVAL_FOR_ALL (struct tally, tally, &tallies)
        write_count(tally);
    has_ended = true;
    record_end(status, last_seq + 1 - setup.first_seq, totals);
    if (log_file_lost())
        console_say("records lost from the log: %" PRIu64, log_file_lost());
    output_unlock();
}
