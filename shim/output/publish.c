/* Decides what is printed and what is logged, and counts what repeats. */
#include "output/publish.h"
#include "common/contract/test_name.h"
#include "common/finding/wording.h"
#include "os/process.h"
#include "os/stack.h"
#include "output/console.h"
#include "output/log_file.h"
#include "output/output_lock.h"
#include "output/record.h"
#include "output/tally.h"

#define LONGEST_TEST 1024

void publish_driver(uint32_t version, zel_version_t loader)
{
    output_lock();
    if (record_meets_driver(version, loader) && log_file_is_open())
        record_drivers(false);
    output_unlock();
}

void publish_begin(struct beginning beginning)
{
    this_process.beginning = beginning;
    if (log_file_is_open())
        record_drivers(true);
    for (enum log_kind kind = 0; kind < LOG_KIND_COUNT; kind++)
        if (log_file_open(kind))
            record_start(kind);
}

/* The number by which a call's record names its call path, which is logged once. */
NOINLINE static uint64_t number_of_stack(const struct frames *call_path)
{
    struct tally *tally = tally_for((uintptr_t)call_path);
    if (!tally->count++ && tally->number)
        record_call_path(tally->number, call_path);
    return tally->number;
}

/* Hold the output lock, for as long as the result is used. */
static const uint32_t *numbers_of_paths(const struct held_path paths[PATHS_LISTED])
{
    static uint32_t numbers[PATHS_LISTED];
    for (size_t i = 0; i < PATHS_LISTED && paths[i].frames; i++)
        numbers[i] = (uint32_t)number_of_stack(paths[i].frames);
    return numbers;
}

void publish_statement(const struct statement *statement)
{
    output_lock();
    if (log_file_is_open())
        record_memory(statement, numbers_of_paths(statement->paths));
    output_unlock();
}

void publish_clue(struct clue clue, const void *stack)
{
    const struct frames *frames = stack_frames(stack);
    output_lock();
    if (log_file_is_open())
        record_clue(clue, frames);
    output_unlock();
}

COLD static void announce_patch(const struct step *step)
{
    const char *name = call_names[step->call.id];
    const enum fix_mode fix = config_now()->fix;
    if (step_is_resized(step) && console_takes_notice(NOTICE_SIZES_ARE_REWRITTEN))
        console_say("ZEALIGN_FIX=%s is rewriting sizes, starting with call %" PRIu64
                    ", %s: %zu -> %zu",
                    fix_mode_name(fix), step->seq, name, step->call.size, step->outcome.sent_size);
    if (step->outcome.averted && console_takes_notice(NOTICE_REFUSALS_ARE_AVERTED))
        console_say("ZEALIGN_FIX=fit is getting calls through that the driver would refuse, "
                    "starting with call %" PRIu64 ", %s of %zu bytes",
                    step->seq, name, step->call.size);
    if (step->outcome.repairs_range && console_takes_notice(NOTICE_RANGE_IS_REPAIRED))
        console_say("the %s fix repaired call %" PRIu64
                    ", %s: this driver %s, so the range was sent map by map",
                    fix == FIX_FIT ? "fit" : "grow", step->seq, name,
                    step->call.id == CALL_UNMAP ? "unmaps only the first map of a range"
                                                : "loses maps when their access changes");
}

void publish_call(const struct step *step)
{
    const struct config *config = config_now();
    if (config->has_log && config->record == DETAIL_CALLS) {
        const bool has_call_path = step->call.id == CALL_CREATE && step->call_path;
        output_lock();
        record_call(step, has_call_path ? number_of_stack(step->call_path) : 0);
        output_unlock();
    }
    if (config->print == DETAIL_NONE)
        return;
    if (step_is_resized(step) || step->outcome.averted || step->outcome.repairs_range)
        announce_patch(step);
    if (config->print == DETAIL_CALLS)
        console_call(step);
}

/* Hold the output lock. One record goes to both logs, and an audit never has arguments. */
static void put_test(struct text *test)
{
    static char bytes[LONGEST_TEST];
    struct text given = text_over(bytes, sizeof bytes);
    process_put_test(&given);
    if (config_now()->logs_arguments && !config_now()->audit[0])
        text_puts(test, given.data);
    else
        test_name_put(test, given.data, given.length);
}

void publish_finding(const struct finding *finding, const void *stack)
{
    static char message_bytes[8192];
    static char test_bytes[LONGEST_TEST];
    const struct worded_finding worded = {finding, stack_frames(stack),
                                          stack_frames(finding->query_stack), message_bytes,
                                          test_bytes};
    output_lock();
    struct text test = text_over(test_bytes, sizeof test_bytes);
    put_test(&test);
    uint64_t kind = hash_string(finding->call, finding->accessor ? finding->accessor : "");
    kind = hash_number(hash_number(hash_number(kind, finding->rule), finding->cause),
                       finding->severity);
    struct tally *tally =
        config_now()->has_log ? tally_for(hash_number(kind, (uintptr_t)stack)) : NULL;
    if (tally && tally->test != hash_string(0, test.data)) { /* so that the log names every test */
        tally->test = hash_string(0, test.data);
        tally->logged_in_full = 0;
    }
    const bool logs = tally && tally_wants_record(tally, FINDINGS_IN_FULL, 0);
    const bool prints =
        config_now()->print != DETAIL_NONE && console_has_room(finding->rule, test.data);
    if (logs || prints) {
        struct text message = text_over(message_bytes, sizeof message_bytes);
        finding_put_message(&message, finding, worded.stack, worded.query_stack);
    }
    if (logs)
        record_finding(&worded, tally->number, numbers_of_paths(finding->paths));
    if (prints)
        console_finding(&worded);
    output_unlock();
}

COLD void publish_fix(const struct step *step, const void *stack)
{
    if (!config_now()->has_log)
        return;
    stack = stack ? stack : stack_here();
    const struct frames *frames = stack_frames(stack);
    /* A grown Reserve or Map adds only addresses. */
    const bool takes_memory = call_is(step->call.id, ON(QUERY) | ON(CREATE));
    const uint64_t bytes = takes_memory ? step->outcome.added_bytes : 0;
    output_lock();
    struct tally *tally =
        tally_for(hash_number(hash_number(UINT64_MAX, step->call.id), (uintptr_t)stack));
    if (tally_wants_record(tally, 1, bytes))
        record_fix(step, bytes, frames, tally->number);
    output_unlock();
}

void publish_skipped_kernel(const char *name, const char *reason)
{
    if (!config_now()->has_log)
        return;
    output_lock();
    struct tally *tally = tally_for(hash_string(hash_string(0, name), reason));
    if (tally_wants_record(tally, 1, 0))
        record_kernel(name, reason, tally->number);
    output_unlock();
}

void publish_loss(void)
{
    output_lock();
    log_file_skip_record();
    output_unlock();
}

void publish_end(int status, uint64_t last_seq, const struct totals *totals)
{
    console_recall_findings(last_seq);
    if (!config_now()->has_log)
        return;
    output_lock();
    tally_write_all();
    record_end(status, last_seq + 1 - this_process.beginning.first_seq, totals);
    if (log_file_lost())
        console_say("records lost from the log: %" PRIu64, log_file_lost());
    output_unlock();
}
