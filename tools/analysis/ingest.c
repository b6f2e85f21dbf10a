/* Sorts records by process, and adds each process to the report when its log ends. */
#include "analysis/logged_process.h"

#include <pwd.h>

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

/* Records are numbered without gaps, so the numbers show what is missing. Release 1.0 numbered only
 * calls, and there a gap may also be a thread that was in a call when its process died. */
static void count_losses(const struct process *process)
{
    struct report *report = process->report;
    struct process_summary *summary = process_summary(process);
    const uint64_t span =
        process->last_seq >= process->first_seq ? process->last_seq - process->first_seq + 1 : 0;
    const uint64_t made = max_u64(span, process->declared_calls);
    if (!process->logs_calls)
        summary->calls = max_u64(made, !process->began_without_call);
    const uint64_t gaps = process->records
                              ? subtract_to_zero(process->last_record, process->records)
                              : subtract_to_zero(made, summary->calls);
    const bool gaps_are_certain = process->records || summary->has_end || !process->has_threads;
    report->certainly_lost =
        add_saturating(report->certainly_lost, max_u64(summary->lost, gaps_are_certain ? gaps : 0));
    summary->lost = max_u64(summary->lost, gaps);
    report->lost_records = add_saturating(report->lost_records, summary->lost);
}

static void add_to_audience(struct audience *audience, const struct process *process)
{
    const struct process_summary *summary = process_summary(process);
    report_add_name(process->report, &audience->users, summary->user);
    report_add_name(process->report, &audience->jobs, summary->job);
    if (process->start_ns && (!audience->first_ns || process->start_ns < audience->first_ns))
        audience->first_ns = process->start_ns;
    audience->last_ns = max_u64(audience->last_ns, process->last_ns);
}

static void add_to_program(struct process *process, bool has_fix)
{
    struct report *report = process->report;
    const struct process_summary *summary = process_summary(process);
    if (!summary->has_start || !summary->has_end || summary->lost)
        process_needs(process, NEED_MAYBE, "a log is incomplete", NULL);
    if (has_fix && !process->records &&
        (!process->logs_calls || summary->usage.totals.rewritten_calls))
        process_needs(process, NEED_MAYBE, "a log of release 1.0 does not say what the fix did",
                      NULL);
    struct program *program =
        node_for(&report->program_tree, hash_string(0, summary->executable), sizeof *program, NULL);
    program->path = summary->executable;
    program->peak_added = max_u64(program->peak_added, summary->usage.totals.peak_added);
    if (process->need.level > program->need.level)
        program->need = process->need;
    add_to_audience(&program->audience, process);
    add_to_audience(&report->audience, process);
}

static void free_maker(void *maker)
{
    free(((struct maker *)maker)->stack.items);
    free(maker);
}

static void sum_up(struct process *process)
{
    struct report *report = process->report;
    struct process_summary *summary = process_summary(process);
    const bool has_fix = *summary->fix && strcmp(summary->fix, fix_mode_name(FIX_OFF)) != 0;
    count_losses(process);
    /* A finding may be all that is left of a call in which the driver aborted. */
    summary->calls = max_u64(summary->calls, process->places.count != 0);
    report->calls = add_saturating(report->calls, summary->calls);
    report->with_fix += has_fix;
    report->without_start += !summary->has_start;
    report->without_end += !summary->has_end;
    report->without_calls += !process->logs_calls;
    take_totals(&summary->usage.totals, process->core.ledger.totals);
    take_totals(&summary->usage.totals, (struct totals){.rewritten_calls = process->fixed_calls});
    add_usage(&report->usage, &summary->usage);
    add_to_program(process, has_fix);
    if (summary->has_start && summary->has_end && !summary->lost &&
        process->first_seq == 1) { /* not a fork */
        struct latest_run *run =
            node_for(&report->latest_runs, process->command_key, sizeof *run, NULL);
        run->start_ns = max_u64(run->start_ns, process->start_ns);
    }
    findings_end_process(process);
    pictures_end_process(process);
    devices_end_process(process);
}

static void end_process(struct report *report, struct process *process)
{
    if (!process->is_too_early)
        sum_up(process);
    core_clear(&process->core);
    interval_clear(&process->places, free);
    interval_clear(&process->sites, free);
    interval_clear(&process->makers, free_maker);
    interval_delete(&report->open_processes, process);
    report->latest = NULL;
}

static struct process *begin_process(struct report *report, const char *log, uint64_t pid,
                                     bool is_too_early)
{
    struct process *process = interval_at(&report->open_processes, pid);
    if (process)
        end_process(report, process);
    process = node_for(&report->open_processes, pid, sizeof *process, NULL);
    process->is_too_early = is_too_early;
    report->too_early += is_too_early;
    if (is_too_early)
        return report->latest = process;
    process->report = report;
    process->index = report->process_count;
    process->logs_calls = true;
    process->first_seq = 1;
    APPEND(report->processes, report->process_count) = (struct process_summary){
        "", "", "", "", "", "", "", report_intern(report, log), .pid = pid};
    return report->latest = process;
}

static struct process *process_of(struct report *report, const char *log,
                                  const struct record *record)
{
    if (report->latest && (!VALUE(pid) || report->latest->pid.start == NUMBER(pid)))
        return report->latest;
    struct process *process = interval_at(&report->open_processes, NUMBER(pid));
    return process ? report->latest = process : begin_process(report, log, NUMBER(pid), false);
}

static void take_versions(struct report *report, const struct record *record)
{
    report_add_name(report, &report->loaders, json_to_string(VALUE(loader_version)));
    report_add_name(report, &report->drivers, json_to_string(VALUE(driver_version)));
    for (const char *driver = json_first(VALUE(drivers)); driver; driver = json_next(driver))
        report_add_name(report, &report->drivers,
                        json_to_string(json_member(driver, KEY(driver_version))));
}

static void take_settings(struct process *process, const struct record *record)
{
    const char *given = VALUE(settings);
    process_summary(process)->fix =
        report_intern_json(process->report, json_member(given, settings[SETTING_FIX].name));
    process->logs_calls = !json_equals(json_member(given, settings[SETTING_RECORD].name),
                                       setting_choice_name(SETTING_RECORD, DETAIL_FINDINGS));
    process->driver_version = driver_version_from(json_to_string(VALUE(driver_version)));
    process->began_without_call = false;
}

/* A log of an earlier release has only the command. A job that drops its environment has no name
 * for its user. */
static void take_identity(struct report *report, struct process_summary *summary,
                          const struct record *record)
{
    const bool has_only_uid = VALUE(uid) && !VALUE(user);
    const struct passwd *account = has_only_uid ? getpwuid((uid_t)NUMBER(uid)) : NULL;
    AUTO_FREE char *first_word =
        must_format("%.*s", (int)strcspn(summary->command, " "), summary->command);
    summary->executable =
        VALUE(executable) ? STRING(executable) : report_intern(report, first_word);
    summary->user = has_only_uid ? report_intern(report, account ? account->pw_name
                                                                 : LABEL("%" PRIu64, NUMBER(uid)))
                                 : STRING(user);
    summary->job = STRING(job);
}

static void take_start(struct process *process, const struct record *record)
{
    struct report *report = process->report;
    struct process_summary *summary = process_summary(process);
    summary->has_start = true;
    summary->has_rank = json_is_number(VALUE(rank));
    summary->rank = NUMBER(rank);
    summary->host = STRING(host);
    summary->command = STRING(command);
    summary->sycl_runtime = STRING(sycl_runtime);
    report_add_name(report, &report->sycl_runtimes, summary->sycl_runtime);
    process->first_seq = max_u64(NUMBER(first_seq), 1);
    take_identity(report, summary, record);
    process->start_ns = NUMBER(time_ns);
    process->command_key = hash_string(summary->rank, summary->command);
    take_settings(process, record);
    take_versions(report, record);
    process->began_without_call = json_is_true(VALUE(before_calls));
}

static void take(struct log_sink *sink, const char *log, enum record_type type,
                 const struct record *record)
{
    struct report *report = (struct report *)sink;
    struct process *process =
        type == RECORD_start
            ? begin_process(report, log, NUMBER(pid), NUMBER(time_ns) < report->since_ns)
            : process_of(report, log, record);
    if (process->is_too_early)
        return;
    struct process_summary *summary = process_summary(process);
    process->last_ns = max_u64(process->last_ns, NUMBER(time_ns));
    if (type == RECORD_memory || type == RECORD_end)
        take_totals(&summary->usage.totals,
                    (struct totals){NUMBER(peak_reserved), NUMBER(peak_physical),
                                    NUMBER(peak_added), NUMBER(rewritten_calls)});
    summary->lost = max_u64(summary->lost, NUMBER(lost));
    process->records += VALUE(record) != NULL;
    process->last_record = max_u64(process->last_record, NUMBER(record));
    if (type == RECORD_call || (type == RECORD_finding && !process->logs_calls))
        process->last_seq = max_u64(process->last_seq, NUMBER(seq));
    if (type == RECORD_start) {
        take_start(process, record);
    } else if (type == RECORD_call) {
        process->has_threads |= summary->calls++ && NUMBER(tid) != process->last_thread;
        process->last_thread = NUMBER(tid);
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
        struct maker *maker = node_for(&process->makers, NUMBER(site), sizeof *maker, NULL);
        if (!maker->stack.count)
            maker->stack = report_read_stack(report, record, VALUE(stack));
    } else if (type == RECORD_end) {
        summary->has_end = true;
        process->declared_calls = NUMBER(calls);
    } else if (type != RECORD_TYPE_COUNT) {
        groups_take_tally(process, type, record);
    }
}

static void end_log(struct log_sink *sink)
{
    struct report *report = (struct report *)sink;
    while (report->open_processes.root)
        end_process(report, (struct process *)report->open_processes.root);
}

struct log_sink *ingest_into(struct report *report)
{
    report->sink = (struct log_sink){.take = take, .end_log = end_log};
    return &report->sink;
}
