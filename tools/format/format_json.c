#include "format/format_json.h"

#include "analysis/cards.h"
#include "analysis/place.h"
#include "analysis/report.h"
#include "base/memory.h"
#include "base/names.h"
#include "common/base/json_out.h"
#include "common/driver/releases.h"
#include "common/finding/finding_json.h"
#include "common/finding/site_names.h"
#include "common/finding/wording.h"
#include "format/phrases.h"

static void put_names(struct text *out, const char *key, const struct names *names)
{
    JSON_ARRAY(out, key, i < names->count, json_string(out, NULL, names->items[i]));
}

static void put_driver(struct text *out, uint32_t version)
{
    json_word(out, "release", driver_release(driver_build(version)).chars);
    json_number(out, "build", driver_build(version));
    json_bool(out, "known", driver_for(version)->is_known);
}

static void put_place(struct text *out, const struct place *place)
{
    json_number(out, "count", place->count);
    json_number(out, "processes", place->processes);
    JSON_ARRAY(out, "ranks", i < place->rank_count, json_number(out, NULL, place->ranks[i]));
    json_string(out, "owner", place_owner(place));
    put_names(out, "commands", &place->commands);
    json_number(out, "command_count", place->commands.total);
    json_optional_string(out, KEY(call), place->call);
    stack_put_json(out, KEY(stack), &place->stack);
}

static void put_fix(struct text *out, const struct fix_group *fix)
{
    json_word(out, KEY(mode), fix_mode_name(fix->mode));
    json_number(out, KEY(added_bytes), fix->added_bytes);
    json_bool(out, "averted_refusal", fix->averted_refusal);
    put_place(out, &fix->at);
}

static void put_remedy(struct text *out, const struct finding *finding)
{
    SCRATCH_TEXT(reason);
    finding_put_reason(&reason, finding);
    json_open(out, "fix", '{');
    json_word(out, "mode", fix_mode_name(finding->remedy.mode));
    json_number(out, KEY(cost_bytes), finding->remedy.least_bytes);
    json_bool(out, "cost_is_lower_bound", finding->remedy.mode != FIX_OFF);
    json_string(out, "reason", reason.data);
    json_close(out, '}');
}

static void put_group(struct text *out, const struct group *group)
{
    json_string(out, KEY(rule), group->rule);
    json_word(out, KEY(severity), severity_names[group->severity]);
    json_string(out, KEY(message), group->message);
    json_string(out, KEY(command), group->at.commands.count ? group->at.commands.items[0] : "");
    put_names(out, "tests", &group->tests);
    json_number(out, "test_count", group->tests.total);
    if (group->last_ns)
        json_word(out, "last_seen", TIME_LABEL(group->last_ns));
    if (group->later_run_ns)
        json_word(out, "later_run", TIME_LABEL(group->later_run_ns));
    if (group->suppressed_by)
        json_string(out, "suppressed_by", group->suppressed_by);
    finding_put_json(out, &group->finding, &group->at.stack);
    JSON_ARRAY(out, "sizes", i < group->size_count, json_number(out, NULL, group->sizes[i]));
    if (group->finding.remedy.advice != ADVICE_NONE)
        put_remedy(out, &group->finding);
    put_place(out, &group->at);
    stack_put_json(out, KEY(query_stack), &group->query_stack);
}

static void put_pair(struct text *out, const struct pair *pair)
{
    json_word(out, KEY(call), call_names[pair->call]);
    json_number(out, KEY(size), pair->size);
    json_optional_number(out, KEY(page_size), pair->page_size);
    if (pair->sent_size != pair->size)
        json_number(out, KEY(sent_size), pair->sent_size);
    json_string(out, KEY(result), pair->result);
    json_number(out, "count", pair->count);
}

static void put_device(struct text *out, const struct device_usage *device, uint64_t peak)
{
    if (!device->is_host) {
        json_string(out, KEY(card), device->number);
        json_string(out, KEY(position), device->position);
        json_string(out, KEY(name), device->name);
        json_number(out, KEY(size), device->size);
        json_number(out, "rounding", device->driver_own);
        json_number(out, KEY(borrowed), device->borrowed);
    }
    json_number(out, KEY(peak), peak);
    holders_put_json(out, device->holders, COUNT_OF(device->holders), HELD_AT_PEAK);
}

static void put_site(struct text *out, const struct site *site)
{
    const struct frame *frame = site->stack.items;
    const struct frame *place = site->script ? site->script : frame;
    json_optional_string(out, KEY(function), place->function);
    json_optional_string(out, KEY(file), place->file);
    json_optional_number(out, KEY(line), place->line);
    if (site->script) {
        SCRATCH_TEXT(native);
        site_put_native(&native, site);
        json_string(out, "native", native.data);
    }
    json_string(out, KEY(module), frame->module);
    json_hex(out, KEY(offset), frame->offset);
    json_number(out, KEY(bytes), site->held.bytes);
    json_number(out, "objects", site->held.count);
    json_bool(out, KEY(growing), site->is_growing);
    json_optional_string(out, KEY(source), source_names[site->source]);
    json_bool(out, "is_allocator", site->is_allocator);
    json_bool(out, "under_python", site->is_under_python);
}

static void put_cards(struct text *out, const char *key, const struct report *report, bool of_hosts)
{
    json_open(out, key, '[');
    for (size_t index = 0; index < report->card_count; index++) {
        const struct card_usage *card = report->cards[index];
        struct site sites[2 * SITES_AT_PEAK] = {0};
        if (card->fullest->is_host != of_hosts)
            continue;
        cards_sites_at_peak(card->fullest, sites, COUNT_OF(sites));
        json_open(out, NULL, '{');
        json_string(out, KEY(host), card->host);
        put_device(out, card->fullest, card->peak);
        json_number(out, KEY(sharers), card->sharers);
        json_number(out, KEY(pid), report->processes[card->fullest_process].pid);
        JSON_OBJECTS(out, KEY(sites), i < COUNT_OF(sites) && sites[i].held.bytes,
                     put_site(out, &sites[i]));
        json_close(out, '}');
    }
    json_close(out, ']');
}

static void put_usage(struct text *out, const struct usage *usage)
{
    json_number(out, "peak_reserved", usage->totals.peak_reserved);
    json_number(out, "peak_physical", usage->totals.peak_physical);
    json_number(out, KEY(peak_added), usage->totals.peak_added);
    json_number(out, "held_reserved", usage->held.reserved_bytes);
    json_number(out, "held_physical", usage->held.physical_bytes);
    json_number(out, "held_maps", usage->held.maps);
    json_number(out, "added_reserved", usage->added_reserved);
    json_number(out, "added_physical", usage->added_physical);
    json_number(out, "rounded_by_caller", usage->rounded_by_caller);
    json_number(out, "rewritten_calls", usage->totals.rewritten_calls);
}

static void put_process_memory(struct text *out, const struct process_summary *process)
{
    json_open(out, "memory", '{');
    json_open(out, "devices", '[');
    for (size_t i = 0; i < process->device_count; i++) {
        if (process->devices[i].is_host)
            continue;
        json_open(out, NULL, '{');
        put_device(out, &process->devices[i], process->devices[i].peak);
        json_close(out, '}');
    }
    json_close(out, ']');
    put_usage(out, &process->usage);
    json_close(out, '}');
}

static void put_memory(struct text *out, const struct report *report)
{
    json_open(out, "memory", '{');
    put_cards(out, "devices", report, false);
    put_cards(out, "pinned", report, true);
    json_number(out, "merged_calls", report->shortened_stacks);
    put_usage(out, &report->usage);
    json_close(out, '}');
}

static void put_clues(struct text *out, const struct process_summary *process)
{
    json_open(out, "clues", '[');
    for (size_t kind = 0; kind < CLUE_KIND_COUNT && process->is_of_failure; kind++) {
        const struct logged_clue *clue = &process->clues[kind];
        if (!clue->call)
            continue;
        json_open(out, NULL, '{');
        json_word(out, KEY(cause), clue_names[kind]);
        json_string(out, KEY(call), clue->call);
        json_string(out, KEY(result), clue->result);
        stack_put_json(out, KEY(stack), clue->stack ? clue->stack : &(struct frames){0});
        json_close(out, '}');
    }
    json_close(out, ']');
}

static void put_process(struct text *out, const struct process_summary *process)
{
    json_number(out, KEY(pid), process->pid);
    if (process->has_rank)
        json_number(out, KEY(rank), process->rank);
    json_string(out, KEY(host), process->host);
    json_string(out, KEY(command), process->command);
    json_string(out, KEY(executable), process->executable);
    json_optional_string(out, KEY(script), process->script);
    json_optional_string(out, KEY(user), process->user);
    json_optional_string(out, KEY(job), process->job);
    json_string(out, "fix", process->fix);
    json_string(out, "log", process->log);
    json_optional_string(out, KEY(sycl_runtime), process->sycl_runtime);
    json_number(out, KEY(calls), process->calls);
    json_bool(out, "failed", process->has_failed);
    json_bool(out, "unended", process->is_unended);
    put_clues(out, process);
    put_process_memory(out, process);
}

static void put_program(struct text *out, const struct program *program)
{
    static const char *const needs[] = {
        [NEED_NO] = "no", [NEED_MAYBE] = "maybe", [NEED_YES] = "yes"};
    json_string(out, "path", program->path);
    json_optional_string(out, KEY(script), program->script);
    put_names(out, "users", &program->audience.users);
    json_number(out, "user_count", program->audience.users.total);
    put_names(out, "jobs", &program->audience.jobs);
    json_number(out, "job_count", program->audience.jobs.total);
    json_word(out, "first_seen", TIME_LABEL(program->audience.first_ns));
    json_word(out, "last_seen", TIME_LABEL(program->audience.last_ns));
    json_word(out, "needs_fix", needs[program->need.level]);
    json_number(out, KEY(peak_added), program->peak_added);
}

static void put_audit(struct text *out, const struct report *report)
{
    static const char *const stages[] = {
        [STAGE_STAY] = "", [STAGE_FIX_OFF] = "fix-off", [STAGE_REMOVAL] = "removal"};
    json_bool(out, "fix_can_be_retired", report->next_stage != STAGE_STAY);
    json_optional_string(out, "next_stage", stages[report->next_stage]);
}

static void put_kernels(struct text *out, const struct report *report)
{
    json_open(out, "kernels", '[');
    for (const struct kernel *kernel = map_first(&report->kernel_map); kernel;
         kernel = map_next(kernel)) {
        json_open(out, NULL, '{');
        json_string(out, KEY(name), kernel->name);
        json_string(out, KEY(reason), kernel->reason);
        json_number(out, KEY(count), kernel->launches);
        json_bool(out, "doubtful", kernel->is_doubtful);
        json_optional_string(out, "suppressed_by", kernel->waived_by ? kernel->waived_by : "");
        json_close(out, '}');
    }
    json_close(out, ']');
}

static void put_gaps(struct text *out, const struct report *report)
{
    json_bool(out, "complete", report->is_complete);
    json_number(out, "lost_records", report->lost_records);
    json_number(out, "empty_logs", report->sink.counts.empty_logs);
    json_number(out, "unread_logs", report->sink.counts.unread.total);
    put_names(out, "unread", &report->sink.counts.unread);
    put_names(out, "remarks", &report->sink.counts.remarks);
    json_number(out, "without_start", report->without_start);
    json_number(out, "without_end", report->without_end);
    json_number(out, "absent_processes", report->absent_processes);
    put_names(out, "gaps", &report->gaps);
    json_open(out, "skipped", '{');
    json_number(out, "damaged_records", report->sink.counts.damaged_records);
    json_number(out, "unknown_records", report->sink.counts.unknown_records);
    json_number(out, "other_lines", report->sink.counts.other_lines);
    json_number(out, "files", report->sink.counts.ignored_files);
    json_close(out, '}');
}

void format_json(struct text *out, const struct report *report)
{
    json_open(out, NULL, '{');
    json_word(out, "verdict", report->verdict.name);
    json_number(out, "status", report->verdict.status);
    json_number(out, "processes", report->process_count);
    json_number(out, KEY(calls), report->calls);
    json_number(out, KEY(allocations), report->allocations);
    put_gaps(out, report);
    json_number(out, "skipped_kernels", report->skipped_kernels);
    put_names(out, "skipped_kernel_names", &report->skipped_kernel_names);
    json_number(out, "doubtful_kernels", report->doubtful_kernels);
    put_kernels(out, report);
    JSON_OBJECTS(out, "findings", i < report->group_count, put_group(out, report->groups[i]));
    JSON_OBJECTS(out, "suppressed", i < report->suppressed_count,
                 put_group(out, report->suppressed[i]));
    put_names(out, "unused_suppressions", &report->unused_suppressions);
    JSON_OBJECTS(out, "fixes", i < report->fix_map.count, put_fix(out, report->fixes[i]));
    JSON_OBJECTS(out, "programs", i < report->program_map.count,
                 put_program(out, report->programs[i]));
    json_bool(out, "needed_fix", report->needed_fix);
    put_audit(out, report);
    put_memory(out, report);
    JSON_OBJECTS(out, KEY(drivers), i < report->drivers.count,
                 put_driver(out, driver_version_from(report->drivers.items[i])));
    put_names(out, "driver_versions", &report->drivers);
    put_names(out, "loader_versions", &report->loaders);
    put_names(out, "sycl_runtimes", &report->sycl_runtimes);
    JSON_OBJECTS(out, "pairs", i < report->pair_map.count, put_pair(out, report->pairs[i]));
    json_number(out, "calls_not_in_pairs", report->calls_past_pairs);
    JSON_OBJECTS(out, "process_list", i < report->process_count,
                 put_process(out, &report->processes[i]));
    text_puts(out, "}\n");
}
