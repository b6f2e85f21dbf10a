#include "analysis/ingest.h"

#include "analysis/cards.h"
#include "analysis/devices.h"
#include "analysis/findings.h"
#include "analysis/groups.h"
#include "analysis/kernels.h"
#include "analysis/logged_process.h"
#include "analysis/outcome.h"
#include "analysis/pictures.h"
#include "analysis/replay.h"
#include "analysis/report.h"
#include "analysis/runs.h"
#include "analysis/stacks.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/users.h"
#include "log/json_in.h"
#include "log/reader.h"
#include "log/upgrade.h"
#include "log/window.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void take_totals(struct totals *kept, struct totals seen)
{
    kept->peak_reserved = max_u64(kept->peak_reserved, seen.peak_reserved);
    kept->peak_physical = max_u64(kept->peak_physical, seen.peak_physical);
    kept->peak_added = max_u64(kept->peak_added, seen.peak_added);
    kept->rewritten_calls = max_u64(kept->rewritten_calls, seen.rewritten_calls);
}

static void add_usage(struct usage *total, const struct usage *usage)
{
    const uint64_t rewritten = total->totals.rewritten_calls + usage->totals.rewritten_calls;
    take_totals(&total->totals, usage->totals);
    total->totals.rewritten_calls = rewritten;
    total->held.reserved_bytes += usage->held.reserved_bytes;
    total->held.physical_bytes += usage->held.physical_bytes;
    total->held.maps += usage->held.maps;
    total->added_reserved += usage->added_reserved;
    total->added_physical += usage->added_physical;
    total->rounded_by_caller += usage->rounded_by_caller;
    total->rounded_page = max_u64(total->rounded_page, usage->rounded_page);
}

/* Records are numbered without gaps, so the numbers show what is missing. */
static void count_losses(const struct process *process, const struct doubts *doubts)
{
    struct report *report = process->report;
    struct process_summary *summary = process_summary(process);
    const uint64_t span =
        process->last_seq >= process->first_seq ? process->last_seq - process->first_seq + 1 : 0;
    const uint64_t made = max_u64(span, process->declared_calls);
    if (!process->logs_calls)
        summary->calls = max_u64(made, !process->began_without_call);
    const bool has_every_call =
        process->declared_calls && process->declared_calls < PROGRESS_IN_FULL;
    report->may_have_more_calls |=
        !process->logs_calls && !summary->has_end && summary->calls && !has_every_call;
    const uint64_t gaps =
        max_u64(subtract_to_zero(process->last_record, process->records), doubts->lost);
    summary->lost = max_u64(summary->lost, gaps);
    report->certainly_lost = add_saturating(report->certainly_lost, summary->lost);
    summary->lost = max_u64(summary->lost, doubts->perhaps_lost);
    report->lost_records = add_saturating(report->lost_records, summary->lost);
}

static void add_to_audience(struct audience *audience, const struct process *process)
{
    const struct process_summary *summary = process_summary(process);
    names_add(&audience->users, summary->user);
    names_add(&audience->jobs, summary->job);
    if (process->start_ns && (!audience->first_ns || process->start_ns < audience->first_ns))
        audience->first_ns = process->start_ns;
    audience->last_ns = max_u64(audience->last_ns, process->last_ns);
}

static void add_to_program(struct process *process, const struct doubts *doubts)
{
    struct report *report = process->report;
    const struct process_summary *summary = process_summary(process);
    if (!summary->has_start || summary->lost)
        process_needs(process, NEED_MAYBE, "a log is incomplete", NULL);
    if (doubts->about_the_fix)
        process_needs(process, NEED_MAYBE, doubts->about_the_fix, NULL);
    if (strcmp(summary->fix, fix_mode_name(FIX_FIT)) == 0)
        process_needs(process, NEED_MAYBE,
                      "it ran with fit, which also gets through the calls that zealign cannot see, "
                      "as under RTLD_DEEPBIND",
                      NULL);
    if (process->is_overdue)
        process->need =
            (struct need){NEED_MAYBE, "a job that needed it earlier was not seen to end", NULL};
    const char *const key[] = {summary->executable, summary->script};
    struct program *program =
        map_find_or_add(&report->program_map, (struct key){key, sizeof key}, sizeof *program, NULL);
    program->path = summary->executable;
    program->script = summary->script;
    program->peak_added = max_u64(program->peak_added, summary->usage.totals.peak_added);
    if (process->need.level > program->need.level)
        program->need = process->need;
    add_to_audience(&program->audience, process);
    add_to_audience(&report->audience, process);
}

static void judge_ending(struct process *process)
{
    struct report *report = process->report;
    struct process_summary *summary = process_summary(process);
    const struct outcome own = summary->own_outcome;
    const struct outcome command =
        summary->command_outcome.is_known ? summary->command_outcome : report->command_outcome;
    summary->has_failed = (own.is_known ? own.status : command.status) != 0;
    summary->is_of_failure = summary->has_failed || command.status;
    summary->last_ns = process->last_ns;
    report->has_failed_process |= summary->has_failed;
    report->has_failed_command |= command.status != 0;
    const bool was_seen_to_end = summary->has_end || command.is_known;
    summary->is_unended =
        !was_seen_to_end && process->fix_acted && (process->owner || process->is_overdue);
    kernels_end_process(process, summary->is_of_failure || !was_seen_to_end);
}

/* A gate that the fix keeps green would hide the bug from all who run without it. */
static void judge_forbidden_fix(const struct process *process)
{
    struct report *report = process->report;
    const char *command = process_summary(process)->command;
    if (!process->fix_acted || !(report->forbids_fix || process->forbids_fix))
        return;
    if (process->fix_acted == NEED_YES) {
        names_add(&report->needed_forbidden_fix, *command ? command : "a process");
        return;
    }
    AUTO_FREE char *gap =
        must_format("the fix told %s a larger page size, so the run does not show that it passes "
                    "without. Add --fix=off to see, or --fix=MODE to accept that",
                    command);
    names_add(&report->gaps, gap);
}

/* In an audit a process counts as far as it has gone. Elsewhere its end is yet to be seen. */
static void note_gaps(const struct process *process)
{
    struct report *report = process->report;
    const struct process_summary *summary = process_summary(process);
    if (process->owner && (summary->lost || !summary->has_start)) {
        AUTO_FREE char *remark =
            must_format("%s, owned by %s, lacks records", summary->log, process->owner);
        names_add(&report->sink.counts.remarks, remark);
    }
    if (report->max_memory && process->ignores_ordinary)
        names_add(
            &report->gaps,
            "--max-memory needs ordinary allocations to be counted; run with ZEALIGN_WATCH=all");
    if (!process->owner && summary->is_running && !summary->has_end)
        report_note_running(report, summary->pid, summary->command);
}

static void sum_up(struct process *process, const struct doubts *doubts)
{
    struct report *report = process->report;
    struct process_summary *summary = process_summary(process);
    const bool has_fix = *summary->fix && strcmp(summary->fix, fix_mode_name(FIX_OFF)) != 0;
    count_losses(process, doubts);
    judge_ending(process);
    judge_forbidden_fix(process);
    note_gaps(process);
    /* A finding may be all that is left of a call in which the driver aborted. */
    summary->calls = max_u64(summary->calls, process->places.count != 0);
    report->calls = add_saturating(report->calls, summary->calls);
    report->with_fix += has_fix;
    report->is_audit |= process->owner != NULL;
    report->without_start += !summary->has_start;
    report->without_end += !summary->has_end;
    report->without_calls += !process->logs_calls;
    take_totals(&summary->usage.totals, process->ledger.totals);
    take_totals(&summary->usage.totals, (struct totals){.rewritten_calls = process->fixed_calls});
    add_usage(&report->usage, &summary->usage);
    add_to_program(process, doubts);
    const bool is_fork = process->first_seq != 1;
    const bool has_all_records = summary->has_end && !summary->lost;
    if (process->run && has_all_records && !is_fork)
        process->run->start_ns = max_u64(process->run->start_ns, process->start_ns);
    process->is_whole = has_all_records && !doubts->may_lack_findings;
    findings_end_process(process);
    pictures_end_process(process);
    devices_end_process(process);
    cards_add_process(process);
}

static void end_process(struct report *report, struct process *process)
{
    const struct doubts doubts = upgrade_finish(&process->upgrade);
    if (!process->is_too_early)
        sum_up(process, &doubts);
    ledger_clear(&process->ledger);
    map_clear(&process->places, NULL);
    map_clear(&process->tallies, NULL);
    map_clear(&process->call_paths, NULL);
    map_remove(&report->open_processes, process);
    report->latest = NULL;
}

static struct process *begin_process(struct report *report, const struct log_source *source,
                                     uint64_t pid, enum window_place place)
{
    const bool is_too_early = place == WINDOW_BEFORE;
    struct process *process = map_find(&report->open_processes, NUMBER_KEY(pid));
    if (process)
        end_process(report, process);
    process = map_find_or_add(&report->open_processes, NUMBER_KEY(pid), sizeof *process, NULL);
    process->pid = pid;
    process->is_too_early = is_too_early;
    report->too_early += is_too_early;
    if (is_too_early)
        return report->latest = process;
    process->report = report;
    process->is_overdue = place == WINDOW_OVERDUE;
    process->index = report->process_count;
    process->logs_calls = true;
    process->first_seq = 1;
    process->owner = source->owner ? report_intern(report, source->owner) : NULL;
    const char *none = report_intern(report, "");
    APPEND(report->processes, report->process_count) =
        (struct process_summary){none,
                                 none,
                                 none,
                                 none,
                                 none,
                                 none,
                                 process->owner ? process->owner : none,
                                 none,
                                 report_intern(report, source->name),
                                 .pid = pid,
                                 .is_running = source->is_live,
                                 .alive_ns = source->alive_ns};
    return report->latest = process;
}

static struct process *process_of(struct report *report, const struct log_source *source,
                                  const struct record *record)
{
    if (report->latest && (!VALUE(pid) || report->latest->pid == NUMBER(pid)))
        return report->latest;
    struct process *process = map_find(&report->open_processes, NUMBER_KEY(NUMBER(pid)));
    return process ? report->latest = process
                   : begin_process(report, source, NUMBER(pid), WINDOW_INSIDE);
}

static void take_versions(struct report *report, const struct record *record)
{
    names_add(&report->loaders, json_to_string(VALUE(loader_version)));
    names_add(&report->drivers, json_to_string(VALUE(driver_version)));
    for (const char *driver = json_first(VALUE(drivers)); driver; driver = json_next(driver))
        names_add(&report->drivers, json_to_string(json_member(driver, KEY(driver_version))));
}

static void take_settings(struct process *process, const struct record *record)
{
    const char *given = VALUE(settings);
    process_summary(process)->fix =
        report_intern_json(process->report, json_member(given, settings[SETTING_FIX].name));
    process->logs_calls = !json_equals(json_member(given, settings[SETTING_RECORD].name),
                                       setting_choice_name(SETTING_RECORD, DETAIL_FINDINGS));
    process->ignores_ordinary = json_equals(json_member(given, settings[SETTING_WATCH].name),
                                            setting_choice_name(SETTING_WATCH, WATCHED_VIRTUAL));
    process->driver_version = driver_version_from(json_to_string(VALUE(driver_version)));
    process->began_without_call = false;
}

/* `user` is from the job's environment, so it counts only for a log from another machine. */
static const char *user_of(const struct process *process, const struct record *record)
{
    struct report *report = process->report;
    char host[HOST_NAME_MAX + 1] = "";
    (void)gethostname(host, sizeof host - 1);
    const bool is_from_here = strcmp(host, process_summary(process)->host) == 0;
    if (process->owner)
        return process->owner;
    if (VALUE(uid) && (is_from_here || !VALUE(user)))
        return report_intern(report, user_name((uid_t)NUMBER(uid)).chars);
    return STRING(user);
}

static void take_start(struct process *process, const struct record *record)
{
    struct report *report = process->report;
    struct process_summary *summary = process_summary(process);
    summary->has_start = true;
    summary->has_rank = json_is_number(VALUE(rank));
    summary->rank = NUMBER(rank);
    summary->host = STRING(host);
    summary->command = report->shows_arguments ? STRING(command) : STRING(program);
    summary->sycl_runtime = STRING(sycl_runtime);
    names_add(&report->sycl_runtimes, summary->sycl_runtime);
    process->first_seq = max_u64(NUMBER(first_seq), 1);
    summary->executable = STRING(executable);
    summary->script = STRING(script);
    summary->user = user_of(process, record);
    summary->job = STRING(job);
    process->start_ns = NUMBER(time_ns);
    /* Without its arguments, a later run may be another test of the same binary. */
    const uint64_t run_key[] = {summary->rank, (uintptr_t)STRING(command)};
    if (STRING(command) != STRING(program))
        process->run = map_find_or_add(&report->latest_runs, (struct key){run_key, sizeof run_key},
                                       sizeof *process->run, NULL);
    take_settings(process, record);
    take_versions(report, record);
}

static void take_clue(struct process *process, const struct record *record)
{
    struct report *report = process->report;
    const size_t kind = json_choose(VALUE(cause), clue_names, CLUE_KIND_COUNT);
    if (kind != CLUE_KIND_COUNT)
        process_summary(process)->clues[kind] = (struct logged_clue){
            STRING(call), STRING(result), stacks_read(report, record, VALUE(stack))};
}

/* It stands in for the calls, which would have filled the ledger. A forked child's figures include
 * what its parent holds. */
static void take_progress(struct process *process, const struct record *record)
{
    if (process->logs_calls || NUMBER(calls) < process->declared_calls)
        return;
    process->declared_calls = NUMBER(calls);
    if (process->first_seq == 1)
        process->ledger.held = (struct holdings){.reserved_bytes = NUMBER(held_reserved),
                                                 .physical_bytes = NUMBER(held_physical),
                                                 .maps = NUMBER(held_maps)};
}

static void take(struct log_sink *sink, const struct log_source *source, enum record_type type,
                 struct record *record)
{
    struct report *report = (struct report *)sink;
    struct process *process = type == RECORD_start ? begin_process(report, source, NUMBER(pid),
                                                                   window_place_of(source, record))
                                                   : process_of(report, source, record);
    if (process->is_too_early)
        return;
    upgrade_record(&process->upgrade, type, record);
    struct process_summary *summary = process_summary(process);
    if (type != RECORD_run) /* which is written when the last process has ended */
        process->last_ns = max_u64(process->last_ns, NUMBER(time_ns));
    if (type == RECORD_memory || type == RECORD_end || type == RECORD_progress)
        take_totals(&summary->usage.totals,
                    (struct totals){NUMBER(peak_reserved), NUMBER(peak_physical),
                                    NUMBER(peak_added), NUMBER(rewritten_calls)});
    /* The library's own peak is the true one: a Create can be logged before the Destroy, in another
     * thread, that made room for it. */
    if (type == RECORD_end && VALUE(peak_physical))
        process->ledger.totals.peak_physical = process->ledger.totals.peak_added = 0;
    summary->lost = max_u64(summary->lost, NUMBER(lost));
    process->records += VALUE(record) != NULL;
    process->last_record = max_u64(process->last_record, NUMBER(record));
    if (type == RECORD_call || (type == RECORD_finding && !process->logs_calls))
        process->last_seq = max_u64(process->last_seq, NUMBER(seq));
    if (type == RECORD_start) {
        take_start(process, record);
    } else if (type == RECORD_call) {
        summary->calls++;
        replay_call(process, record);
    } else if (type == RECORD_finding) {
        findings_add(process, record);
    } else if (type == RECORD_driver) {
        take_versions(report, record);
        if (VALUE(settings))
            take_settings(process, record);
    } else if (type == RECORD_memory) {
        devices_take(process, record);
    } else if (type == RECORD_site) {
        stacks_take_numbered(process, record);
    } else if (type == RECORD_clue) {
        take_clue(process, record);
    } else if (type == RECORD_progress) {
        take_progress(process, record);
    } else if (type == RECORD_end) {
        summary->has_end = true;
        process->declared_calls = max_u64(process->declared_calls, NUMBER(calls));
        summary->own_outcome = outcome_read(record);
    } else if (type == RECORD_outcome) {
        summary->command_outcome = outcome_read(record);
        summary->alive_ns = max_u64(summary->alive_ns, NUMBER(alive_ns));
    } else if (type == RECORD_run) {
        runs_take(process, record);
    } else if (type != RECORD_TYPE_COUNT) {
        groups_take_tally(process, type, record);
    }
    process->began_without_call |= json_is_true(VALUE(before_calls));
}

static void end_log(struct log_sink *sink)
{
    struct report *report = (struct report *)sink;
    while (report->open_processes.count)
        end_process(report, map_first(&report->open_processes));
}

struct log_sink *ingest_into(struct report *report)
{
    report->sink = (struct log_sink){.take = take, .end_log = end_log};
    return &report->sink;
}
