#include "contract/fields.h"
#include "report/formats.h"
#include "report/phrases.h"
#include "util/json_out.h"

static void put_numbers(struct text *out, const char *key, const uint64_t *numbers, size_t count)
{
    json_open(out, key, '[');
    for (size_t i = 0; i < count; i++)
        json_number(out, NULL, numbers[i]);
    json_close(out, ']');
}

static void put_names(struct text *out, const char *key, const struct names *names)
{
    json_open(out, key, '[');
    for (size_t i = 0; i < names->count; i++)
        json_string(out, NULL, names->items[i]);
    json_close(out, ']');
}

static void put_frame(struct text *out, const struct frame *frame, const struct place *place)
{
    json_open(out, NULL, '{');
    json_string(out, KEY(module), frame->module);
    json_hex(out, KEY(offset), frame->offset);
    if (place)
        json_string(out, "function", place->function);
    if (place && place->file) {
        json_string(out, "file", place->file);
        json_number(out, "line", place->line);
    }
    json_close(out, '}');
}

static void put_stack(struct text *out, const char *key, const struct frames *frames)
{
    json_open(out, key, '[');
    for (size_t i = 0; i < frames->count; i++) {
        const struct frame *frame = frames->items[i];
        if (frame->place_count == 0)
            put_frame(out, frame, NULL);
        for (size_t p = 0; p < frame->place_count; p++)
            put_frame(out, frame, &frame->places[p]);
    }
    json_close(out, ']');
}

static void put_group(struct text *out, const struct group *group)
{
    json_open(out, NULL, '{');
    json_string(out, KEY(rule), group->rule);
    json_word(out, KEY(severity), severity_names[group->severity]);
    json_number(out, "count", group->count);
    json_number(out, "processes", group->processes);
    put_numbers(out, "ranks", group->ranks, group->rank_count);
    json_string(out, KEY(message), group->message);
    json_string(out, KEY(command), group->command);
    if (*group->call)
        json_string(out, KEY(call), group->call);
    json_optional_number(out, KEY(seq), group->seq);
    json_optional_number(out, KEY(size), group->size);
    json_optional_number(out, KEY(page_size), group->page_size);
    json_optional_number(out, KEY(legal_size), group->legal_size);
    json_optional_number(out, KEY(asked_size), group->asked_size);
    json_optional_number(out, KEY(query_seq), group->query_seq);
    json_optional_number(out, KEY(conflict_seq), group->conflict_seq);
    put_numbers(out, "sizes", group->sizes, group->size_count);
    if (group->advice.is_given) {
        json_open(out, "fix", '{');
        json_word(out, "mode", setting_choice_name(SETTING_FIX, (int)group->advice.mode));
        json_number(out, "cost_bytes", group->advice.cost);
        json_string(out, "reason", group->advice.reason);
        json_close(out, '}');
    }
    put_stack(out, KEY(stack), &group->stack);
    put_stack(out, KEY(query_stack), &group->query_stack);
    json_close(out, '}');
}

static void put_pair(struct text *out, const struct pair *pair)
{
    json_open(out, NULL, '{');
    json_word(out, KEY(call), call_names[pair->call]);
    json_number(out, KEY(size), pair->size);
    json_optional_number(out, KEY(page_size), pair->page_size);
    if (pair->sent_size != pair->size)
        json_number(out, KEY(sent_size), pair->sent_size);
    json_string(out, KEY(result), pair->result);
    json_number(out, "count", pair->count);
    json_close(out, '}');
}

static void put_usage(struct text *out, const struct usage *usage)
{
    json_open(out, "memory", '{');
    json_number(out, "peak_reserved", usage->peak_reserved);
    json_number(out, "peak_physical", usage->peak_physical);
    json_number(out, "held_reserved", usage->held_reserved);
    json_number(out, "held_physical", usage->held_physical);
    json_number(out, "held_maps", usage->held_maps);
    json_number(out, "added_reserved", usage->added_reserved);
    json_number(out, "added_physical", usage->added_physical);
    json_number(out, "rounded_by_caller", usage->rounded_by_caller);
    json_number(out, "rewritten_calls", usage->rewritten_calls);
    json_close(out, '}');
}

static void put_process(struct text *out, const struct process_summary *process)
{
    json_open(out, NULL, '{');
    json_number(out, KEY(pid), process->pid);
    if (process->has_rank)
        json_number(out, KEY(rank), process->rank);
    json_string(out, KEY(host), process->host);
    json_string(out, KEY(command), process->command);
    json_string(out, "fix", process->fix);
    json_string(out, "log", process->log);
    json_number(out, KEY(calls), process->calls);
    put_usage(out, &process->usage);
    json_close(out, '}');
}

static void put_gaps(struct text *out, const struct report *report)
{
    json_bool(out, "complete", report_is_complete(report));
    json_number(out, "lost_records", report->lost_records);
    json_number(out, "empty_logs", report->empty_logs);
    json_number(out, "without_start", report->without_start);
    json_number(out, "without_end", report->without_end);
    json_open(out, "skipped", '{');
    json_number(out, "damaged_records", report->damaged_records);
    json_number(out, "unknown_records", report->unknown_records);
    json_number(out, "other_lines", report->other_lines);
    json_number(out, "files", report->ignored_files);
    json_close(out, '}');
}

void format_json(struct text *out, const struct report *report)
{
    json_open(out, NULL, '{');
    json_word(out, "verdict", verdict_names[report_status(report)]);
    json_number(out, "processes", report->process_count);
    json_number(out, KEY(calls), report->calls);
    put_gaps(out, report);
    json_open(out, "findings", '[');
    for (size_t i = 0; i < report->group_count; i++)
        put_group(out, report->groups[i]);
    json_close(out, ']');
    put_usage(out, &report->usage);
    put_names(out, "driver_versions", &report->drivers);
    put_names(out, "loader_versions", &report->loaders);
    json_open(out, "pairs", '[');
    for (size_t i = 0; i < report->pair_count; i++)
        put_pair(out, report->pairs[i]);
    json_close(out, ']');
    json_number(out, "calls_not_in_pairs", report->calls_past_pairs);
    json_open(out, "process_list", '[');
    for (size_t i = 0; i < report->process_count; i++)
        put_process(out, &report->processes[i]);
    json_close(out, ']');
    text_puts(out, "}\n");
}
