#include "report/ingest.h"

#include "report/findings.h"
#include "report/replay.h"

#include <stdlib.h>

#define NUMBER(name) json_to_number(record->field[FIELD_##name])

struct process {
    struct interval pid;
    struct replay replay;
    struct process_findings findings;
    bool logs_calls;
    uint64_t first_seq, last_seq;
    uint64_t declared_calls;
};

static struct process_summary *summary_of(const struct ingest *ingest,
                                          const struct process *process)
{
    return &ingest->report->processes[process->replay.process];
}

static void add_usage(struct usage *total, const struct usage *usage)
{
    total->peak_reserved = max_u64(total->peak_reserved, usage->peak_reserved);
    total->peak_physical = max_u64(total->peak_physical, usage->peak_physical);
    total->held_reserved += usage->held_reserved;
    total->held_physical += usage->held_physical;
    total->held_reservations += usage->held_reservations;
    total->held_physicals += usage->held_physicals;
    total->held_maps += usage->held_maps;
    total->rewritten_calls += usage->rewritten_calls;
    total->added_reserved += usage->added_reserved;
    total->added_physical += usage->added_physical;
    total->rounded_by_caller += usage->rounded_by_caller;
    total->rounded_page = max_u64(total->rounded_page, usage->rounded_page);
}

static void end_process(struct ingest *ingest, struct process *process)
{
    struct report *report = ingest->report;
    struct process_summary *summary = summary_of(ingest, process);
    summary->usage = process->replay.usage;

    /* Calls are numbered without gaps, so the numbers show what is missing. */
    const uint64_t span =
        process->last_seq >= process->first_seq ? process->last_seq - process->first_seq + 1 : 0;
    const uint64_t made = max_u64(span, process->declared_calls);
    if (!process->logs_calls)
        summary->calls = max_u64(made, 1); /* a log starts with a call */
    else if (made > summary->calls)
        summary->lost = max_u64(summary->lost, made - summary->calls);

    report->calls = add_saturating(report->calls, summary->calls);
    report->lost_records = add_saturating(report->lost_records, summary->lost);
    report->without_start += !summary->has_start;
    report->without_end += !summary->has_end;
    report->without_calls += !process->logs_calls;
    add_usage(&report->usage, &summary->usage);
    findings_end_process(&process->findings, &process->replay);
    replay_end(&process->replay);
    interval_remove(&ingest->processes, &process->pid);
    free(process);
    ingest->latest = NULL;
}

static struct process *begin_process(struct ingest *ingest, uint64_t pid)
{
    struct report *report = ingest->report;
    struct process *process = interval_at(&ingest->processes, pid);
    if (process)
        end_process(ingest, process);
    process = node_for(&ingest->processes, pid, sizeof *process, NULL);
    process->replay = (struct replay){.report = report, .process = report->process_count};
    process->logs_calls = true;
    process->first_seq = 1;
    report->processes =
        must_extend(report->processes, report->process_count, sizeof *report->processes);
    report->processes[report->process_count++] =
        (struct process_summary){.pid = pid,
                                 .host = "",
                                 .command = "",
                                 .fix = "",
                                 .log = report_intern(report, ingest->name)};
    return ingest->latest = process;
}

static struct process *process_of(struct ingest *ingest, const struct record *record)
{
    if (ingest->latest && (!record->field[FIELD_pid] || ingest->latest->pid.start == NUMBER(pid)))
        return ingest->latest;
    struct process *process = interval_at(&ingest->processes, NUMBER(pid));
    return process ? ingest->latest = process : begin_process(ingest, NUMBER(pid));
}

static void add_name(struct report *report, struct names *names, const char *value)
{
    enum {
        MOST_NAMES = 32
    };
    if (!json_is_string(value) || names->count == MOST_NAMES)
        return;
    const char *name = report_intern_json(report, value);
    for (size_t i = 0; i < names->count; i++)
        if (names->items[i] == name)
            return;
    names->items = must_extend(names->items, names->count, sizeof *names->items);
    names->items[names->count++] = name;
}

static void take_start(struct ingest *ingest, const struct record *record)
{
    struct report *report = ingest->report;
    struct process *process = begin_process(ingest, NUMBER(pid));
    struct process_summary *summary = summary_of(ingest, process);
    const char *given = record->field[FIELD_settings];
    summary->has_start = true;
    summary->has_rank = json_is_number(record->field[FIELD_rank]);
    summary->rank = NUMBER(rank);
    summary->host = report_intern_json(report, record->field[FIELD_host]);
    summary->command = report_intern_json(report, record->field[FIELD_command]);
    summary->fix = report_intern_json(report, json_member(given, settings[SETTING_FIX].name));
    process->logs_calls = !json_equals(json_member(given, settings[SETTING_RECORD].name),
                                       setting_choice_name(SETTING_RECORD, DETAIL_FINDINGS));
    process->first_seq = max_u64(NUMBER(first_seq), 1);
    add_name(report, &report->drivers, record->field[FIELD_driver_version]);
    add_name(report, &report->loaders, record->field[FIELD_loader_version]);
}

static void count_pair(struct report *report, const struct event *event, const char *result)
{
    /* Results that are failures are rare, so only they are hashed as text. */
    uint64_t key = event->call;
    const uint64_t parts[] = {event->size, event->page_size, event->sent_size};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        key = (key ^ parts[i]) * 0x9e3779b97f4a7c15;
        key ^= key >> 32;
    }
    if (!event->succeeded) {
        char *name = json_to_string(result);
        key = hash_string(key, name);
        free(name);
    }

    /* Failures are let in past the limit, up to twice it: they are what the table is for. */
    struct pair *pair = interval_at(&report->pair_tree, key);
    if (!pair && report->pair_tree.count >= (size_t)MOST_PAIRS * (event->succeeded ? 1 : 2)) {
        report->calls_past_pairs++;
        return;
    }
    if (!pair) {
        pair = node_for(&report->pair_tree, key, sizeof *pair, NULL);
        *pair = (struct pair){pair->key,        event->call,
                              event->size,      event->page_size,
                              event->sent_size, report_intern_json(report, result),
                              event->succeeded, 0};
    }
    pair->count++;
}

static void take_call(struct ingest *ingest, struct process *process, const struct record *record)
{
    const struct event event = event_from(record);
    summary_of(ingest, process)->calls++;
    process->last_seq = max_u64(process->last_seq, event.seq);
    if (event.call <= CALL_MAP)
        count_pair(ingest->report, &event, record->field[FIELD_result]);
    replay_call(&process->replay, &event);
}

static enum outcome classify(const struct record *record, enum record_type type)
{
    const char *const *field = record->field;
    if (type == RECORD_TYPE_START) {
        if (NUMBER(format) > LOG_FORMAT)
            return OUTCOME_NEWER_FORMAT;
        if (NUMBER(format) == LOG_FORMAT)
            return OUTCOME_TAKEN;
    }
    if ((type == RECORD_TYPE_CALL && json_is_string(field[FIELD_call]) &&
         json_is_string(field[FIELD_result])) ||
        (type == RECORD_TYPE_FINDING && json_is_string(field[FIELD_rule])) ||
        (type == RECORD_TYPE_END && json_is_number(field[FIELD_calls])))
        return OUTCOME_TAKEN;
    if (!json_is_string(field[FIELD_type]) || (!field[FIELD_time_ns] && !field[FIELD_seq]))
        return OUTCOME_FOREIGN;
    return type == RECORD_TYPE_COUNT ? OUTCOME_UNKNOWN_TYPE : OUTCOME_DAMAGED;
}

enum outcome ingest_record(struct ingest *ingest, const struct record *record)
{
    const enum record_type type = (enum record_type)json_choose(
        record->field[FIELD_type], record_type_names, RECORD_TYPE_COUNT);
    const enum outcome outcome = classify(record, type);
    ingest->report->unknown_records += outcome == OUTCOME_UNKNOWN_TYPE;
    if (outcome != OUTCOME_TAKEN)
        return outcome;
    ingest->report->records++;
    if (type == RECORD_TYPE_START) {
        take_start(ingest, record);
        return outcome;
    }

    struct process *process = process_of(ingest, record);
    struct process_summary *summary = summary_of(ingest, process);
    summary->lost = max_u64(summary->lost, NUMBER(lost));
    if (type == RECORD_TYPE_CALL) {
        take_call(ingest, process, record);
    } else if (type == RECORD_TYPE_FINDING) {
        if (!process->logs_calls)
            process->last_seq = max_u64(process->last_seq, NUMBER(seq));
        findings_add(&process->findings, &process->replay, record);
    } else {
        summary->has_end = true;
        process->declared_calls = NUMBER(calls);
    }
    return outcome;
}

void ingest_finish(struct ingest *ingest)
{
    while (ingest->processes.root)
        end_process(ingest, (struct process *)ingest->processes.root);
}
