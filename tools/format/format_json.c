/* The report as JSON. Its keys are public: add, never rename. */
#include "format/formats.h"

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

static void put_drivers(struct text *out, const struct names *versions)
{
    json_open(out, KEY(drivers), '[');
    for (size_t i = 0; i < versions->count; i++) {
        const uint32_t version = driver_version_from(versions->items[i]);
        json_open(out, NULL, '{');
        json_open(out, "release", '"');
        driver_put_release(out, driver_build(version));
        json_close(out, '"');
        json_number(out, "build", driver_build(version));
        json_bool(out, "known", driver_for(version)->is_known);
        json_close(out, '}');
    }
    json_close(out, ']');
}

static void put_stack(struct text *out, const char *key, const struct frames *frames)
{
    json_open(out, key, '[');
    for (size_t i = 0; i < frames->count; i++) {
        const struct frame *frame = &frames->items[i];
        json_open(out, NULL, '{');
        json_string(out, KEY(module), frame->module);
        json_hex(out, KEY(offset), frame->offset);
        json_optional_string(out, KEY(function), frame->function);
        json_optional_string(out, "file", frame->file);
        json_optional_number(out, "line", frame->line);
        json_close(out, '}');
    }
    json_close(out, ']');
}

static void put_holders(struct text *out, const struct holder *holders, size_t count, bool at_peak)
{
    json_open(out, KEY(holders), '[');
    for (const struct holder *holder = holders; holder < holders + count && holder->module;
         holder++) {
        json_open(out, NULL, '{');
        json_string(out, KEY(module), holder->module);
        json_number(out, KEY(bytes), at_peak ? holder->at_peak : holder->bytes);
        json_close(out, '}');
    }
    json_close(out, ']');
}

/* The fields of the finding's record in the log. */
static void put_fields(struct text *out, const struct finding *finding)
{
    for (const struct finding_number *number = finding_numbers;
         number < finding_numbers + finding_number_count; number++)
        if (finding_get(finding, number))
            (number->kind == NUMBER_ADDRESS ? json_hex : json_number)(
                out, field_names[number->field], finding_get(finding, number));
    if (finding->has_result)
        json_word(out, KEY(result), RESULT_NAME(finding->result));
    if (finding->card_name) {
        json_string(out, KEY(name), finding->card_name);
        json_string(out, KEY(position), finding->card_position);
    }
    put_holders(out, finding->holders, COUNT_OF(finding->holders), false);
    json_open(out, KEY(sites), '[');
    for (size_t i = 0; i < COUNT_OF(finding->sites) && finding->sites[i].bytes; i++) {
        json_open(out, NULL, '{');
        json_number(out, KEY(bytes), finding->sites[i].bytes);
        json_number(out, KEY(count), finding->sites[i].count);
        put_stack(out, KEY(stack), finding->sites[i].frames);
        json_close(out, '}');
    }
    json_close(out, ']');
}

static void put_remedy(struct text *out, const struct finding *finding)
{
    struct text reason = text_growing();
    finding_put_reason(&reason, finding);
    json_open(out, "fix", '{');
    json_word(out, "mode", fix_mode_name(finding->remedy.mode));
    json_number(out, KEY(cost_bytes), finding->remedy.least_bytes);
    json_bool(out, "cost_is_lower_bound", finding->remedy.mode != FIX_OFF);
    json_string(out, "reason", reason.data);
    json_close(out, '}');
    free(reason.data);
}

static void put_whereabouts(struct text *out, const struct group *group)
{
    json_number(out, "count", group->count);
    json_number(out, "processes", group->processes);
    put_numbers(out, "ranks", group->ranks, group->rank_count);
    json_string(out, "owner", group_owner(group));
    put_names(out, "commands", &group->commands);
    json_number(out, "command_count", group->commands.total);
    json_optional_string(out, KEY(call), group->call);
    put_stack(out, KEY(stack), &group->stack);
}

static void put_fix(struct text *out, const struct group *fix)
{
    json_open(out, NULL, '{');
    json_word(out, KEY(mode), fix_mode_name(fix->mode));
    json_number(out, KEY(added_bytes), fix->added_bytes);
    json_bool(out, "averted_refusal", group_proves_need(fix));
    put_whereabouts(out, fix);
    json_close(out, '}');
}

static void put_group(struct text *out, const struct group *group)
{
    json_open(out, NULL, '{');
    json_string(out, KEY(rule), group->rule);
    json_word(out, KEY(severity), severity_names[group->severity]);
    json_string(out, KEY(message), group->message);
    json_string(out, KEY(command), group->commands.count ? group->commands.items[0] : "");
    put_names(out, "tests", &group->tests);
    json_number(out, "test_count", group->tests.total);
    if (group->last_ns)
        json_word(out, "last_seen", TIME_LABEL(group->last_ns));
    if (group->later_run_ns)
        json_word(out, "later_run", TIME_LABEL(group->later_run_ns));
    if (group->suppressed_by)
        json_string(out, "suppressed_by", group->suppressed_by);
    put_fields(out, &group->finding);
    put_numbers(out, "sizes", group->sizes, group->size_count);
    if (group->finding.remedy.advice != ADVICE_NONE)
        put_remedy(out, &group->finding);
    put_whereabouts(out, group);
    put_stack(out, KEY(query_stack), &group->query_stack);
    json_close(out, '}');
}

static void put_groups(struct text *out, const char *key, const struct group *const *groups,
                       size_t count, void (*put)(struct text *, const struct group *))
{
    json_open(out, key, '[');
    for (size_t i = 0; i < count; i++)
        put(out, groups[i]);
    json_close(out, ']');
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

static void put_usage(struct text *out, const struct usage *usage,
                      const struct process_summary *process)
{
    json_open(out, "memory", '{');
    json_open(out, "devices", '[');
    for (size_t i = 0; process && i < process->device_count; i++) {
        const struct device_usage *device = &process->devices[i];
        json_open(out, NULL, '{');
        json_string(out, KEY(position), device->position);
        json_string(out, KEY(name), device->name);
        json_number(out, KEY(size), device->size);
        json_number(out, KEY(peak), device->peak);
        json_number(out, KEY(borrowed), device->borrowed);
        put_holders(out, device->last.holders, COUNT_OF(device->last.holders), true);
        json_close(out, '}');
    }
    json_close(out, ']');
    json_number(out, "peak_reserved", usage->peak_reserved);
    json_number(out, "peak_physical", usage->peak_physical);
    json_number(out, KEY(peak_added), usage->peak_added);
    json_number(out, "held_reserved", usage->held.reserved_bytes);
    json_number(out, "held_physical", usage->held.physical_bytes);
    json_number(out, "held_maps", usage->held.maps);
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
    json_string(out, KEY(executable), process->executable);
    json_optional_string(out, KEY(user), process->user);
    json_optional_string(out, KEY(job), process->job);
    json_string(out, "fix", process->fix);
    json_string(out, "log", process->log);
    json_optional_string(out, KEY(sycl_runtime), process->sycl_runtime);
    json_number(out, KEY(calls), process->calls);
    put_usage(out, &process->usage, process);
    json_close(out, '}');
}

static void put_program(struct text *out, const struct program *program)
{
    static const char *const needs[] = {
        [NEED_NO] = "no", [NEED_MAYBE] = "maybe", [NEED_YES] = "yes"};
    json_open(out, NULL, '{');
    json_string(out, "path", program->path);
    put_names(out, "users", &program->audience.users);
    json_number(out, "user_count", program->audience.users.total);
    put_names(out, "jobs", &program->audience.jobs);
    json_number(out, "job_count", program->audience.jobs.total);
    json_word(out, "first_seen", TIME_LABEL(program->audience.first_ns));
    json_word(out, "last_seen", TIME_LABEL(program->audience.last_ns));
    json_word(out, "needs_fix", needs[program->need]);
    json_number(out, KEY(peak_added), program->peak_added);
    json_close(out, '}');
}

static void put_gaps(struct text *out, const struct report *report)
{
    json_bool(out, "complete", report_is_complete(report));
    json_number(out, "lost_records", report->lost_records);
    json_number(out, "empty_logs", report->counts.empty_logs);
    json_number(out, "unread_logs", report->counts.unread_logs);
    json_number(out, "without_start", report->without_start);
    json_number(out, "without_end", report->without_end);
    json_open(out, "skipped", '{');
    json_number(out, "damaged_records", report->counts.damaged_records);
    json_number(out, "unknown_records", report->counts.unknown_records);
    json_number(out, "other_lines", report->counts.other_lines);
    json_number(out, "files", report->counts.ignored_files);
    json_close(out, '}');
}

void format_json(struct text *out, const struct report *report)
{
    static const char *const verdicts[] = {
        [STATUS_CLEAN] = "clean", [STATUS_FINDINGS] = "findings", [STATUS_NO_CALLS] = "no-calls"};
    json_open(out, NULL, '{');
    json_word(out, "verdict",
              report_verdict(report) == STATUS_CLEAN && !report_is_clean(report)
                  ? "no-errors"
                  : verdicts[report_verdict(report)]);
    json_number(out, "status", report_status(report));
    json_number(out, "processes", report->process_count);
    json_number(out, KEY(calls), report->calls);
    json_number(out, KEY(allocations), report->allocations);
    put_gaps(out, report);
    json_number(out, "skipped_kernels", report->skipped_kernels);
    put_groups(out, "findings", report->groups, report->group_count, put_group);
    put_groups(out, "suppressed", report->suppressed, report->suppressed_count, put_group);
    put_names(out, "unused_suppressions", &report->unused_suppressions);
    put_groups(out, "fixes", report->fixes, report->fix_count, put_fix);
    json_open(out, "programs", '[');
    for (size_t i = 0; i < report->program_count; i++)
        put_program(out, report->programs[i]);
    json_close(out, ']');
    json_bool(out, "fix_can_be_retired", report_can_retire_fix(report));
    put_usage(out, &report->usage,
              report->fullest ? &report->processes[report->fullest - 1] : NULL);
    put_drivers(out, &report->drivers);
    put_names(out, "driver_versions", &report->drivers);
    put_names(out, "loader_versions", &report->loaders);
    put_names(out, "sycl_runtimes", &report->sycl_runtimes);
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
