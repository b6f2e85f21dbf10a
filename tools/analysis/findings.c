#include "analysis/findings.h"

#include "analysis/devices.h"
#include "analysis/groups.h"
#include "analysis/logged_process.h"
#include "analysis/pictures.h"
#include "analysis/place.h"
#include "analysis/report.h"
#include "analysis/stacks.h"
#include "base/map.h"
#include "base/memory.h"
#include "common/account/sites.h"
#include "common/contract/test_name.h"
#include "common/rules/advice.h"
#include "common/rules/leak.h"
#include "log/json_in.h"

#include <string.h>

/* SYCL's own pools keep less than this to the end, of memory that the program has freed. */
#define LEAST_ORDINARY_LEAK (UINT64_C(1) << 20)

static struct remedy remedy_from(const struct record *record)
{
    int mode = FIX_OFF;
    const bool is_given = setting_parse(SETTING_FIX, json_to_string(VALUE(remedy)), &mode);
    const size_t advice = json_choose(VALUE(advice), advice_names, ADVICE_COUNT);
    if (!is_given)
        return (struct remedy){.advice = ADVICE_NONE};
    /* Advice that this release does not know has its reason in the logged message. */
    return (struct remedy){advice == ADVICE_COUNT ? ADVICE_in_message : (enum advice)advice,
                           (enum fix_mode)mode, NUMBER(cost_bytes)};
}

static struct finding finding_from(struct report *report, const struct record *record,
                                   const char *rule)
{
    struct finding finding = {
        .rule = rule_named(rule),
        .cause = (enum cause)json_choose(VALUE(cause), cause_names, CAUSE_COUNT),
        .call = (enum call_id)json_choose(VALUE(call), call_names, CALL_COUNT),
        .is_unproven = json_is_true(VALUE(unproven)),
        .has_result = VALUE(result) != NULL,
        .result = json_to_result(VALUE(result)),
        .accessor = VALUE(accessor) ? STRING(accessor) : NULL,
        .is_write = json_is_true(VALUE(is_write)),
        .remedy = remedy_from(record)};
    const size_t obstacle = json_choose(VALUE(no_switch), switch_state_names, SWITCH_STATE_COUNT);
    if (obstacle != SWITCH_STATE_COUNT)
        finding.switch_state = (enum switch_state)obstacle;
    for (size_t i = 0; i < FINDING_NUMBER_COUNT; i++)
        finding.numbers[i] = json_to_number(record->field[finding_numbers[i].field]);
    devices_read_holders(report, record, finding.holders, COUNT_OF(finding.holders));
    if (VALUE(position))
        finding.card_position = STRING(position);
    if (VALUE(position) && VALUE(name))
        finding.card_name = STRING(name);
    if (VALUE(card))
        finding.card_number = STRING(card);
    if (VALUE(pci))
        finding.card_pci = STRING(pci);
    finding.is_of_host = json_is_true(VALUE(host_memory));
    finding.has_account = finding.rule == RULE_OUT_OF_MEMORY ||
                          finding.rule == RULE_FIX_OUT_OF_MEMORY ||
                          finding.rule == RULE_ALLOCATION_LIMIT;
    return finding;
}

static void describe_group(struct group *group, const struct process *process,
                           const struct record *record)
{
    struct report *report = process->report;
    group->rule = STRING(rule);
    group->finding = finding_from(report, record, group->rule);
    const struct finding *finding = &group->finding;
    const bool knows_rule = finding->rule != RULE_COUNT;
    group->severity = (enum severity)json_choose(VALUE(severity), severity_names, SEVERITY_COUNT);
    if (group->severity == SEVERITY_COUNT)
        group->severity = knows_rule ? rules[finding->rule].severity : SEVERITY_ERROR;
    const bool knows_call = finding->call != CALL_COUNT || finding->rule == RULE_BAD_ACCESS;
    const bool knows_words =
        finding->cause != CAUSE_COUNT && finding->remedy.advice != ADVICE_in_message;
    if (!knows_rule || !knows_call || !knows_words)
        group->message = STRING(message);
    group->query_stack = report_read_stack(report, record, VALUE(query_stack));
    stacks_read_paths(process, record, WHEN_NOW, group->finding.paths);
    pictures_add_finding(process, group);
}

static void add_size(struct group *group, uint64_t size)
{
    for (size_t i = 0; i < group->size_count; i++)
        if (group->sizes[i] == size)
            return;
    if (size && group->size_count < SIZES_PER_GROUP)
        group->sizes[group->size_count++] = size;
}

static void add_test(struct group *group, const char *name, const char *script)
{
    const char *const key[] = {name, *name ? NULL : script};
    struct group_test *test =
        map_find_or_add(&group->all_tests, (struct key){key, sizeof key}, sizeof *test, NULL);
    test->name = name;
    test->script = *name ? "" : script;
}

static const char *test_of(struct report *report, const struct record *record)
{
    SCRATCH_TEXT(name);
    const char *logged = STRING(test);
    if (report->shows_arguments)
        return logged;
    test_name_put(&name, logged, strlen(logged));
    return report_intern(report, name.data);
}

void findings_add(struct process *process, const struct record *record)
{
    struct report *report = process->report;
    struct group *group = groups_take(process, &report->group_map, sizeof *group, record);
    if (!group->rule)
        describe_group(group, process, record);
    if (NUMBER(time_ns) >= group->last_ns) {
        group->last_ns = NUMBER(time_ns);
        group->last_run = VALUE(test) ? NULL : process->run; /* a variable may choose the test */
    }
    add_size(group, NUMBER(size));
    if (group->finding.has_account)
        devices_take_failure(process, record, group);
    if (VALUE(result) && json_to_result(VALUE(result)) != ZE_RESULT_SUCCESS) { /* the last now */
        struct logged_clue *clues = process_summary(process)->clues;
        clues[CLUE_FAILED] = clues[CLUE_PROBE_FAILED] = (struct logged_clue){0};
    }
    add_test(group, test_of(report, record), process_summary(process)->script);

    const struct remedy remedy = remedy_from(record);
    if (remedy.mode != FIX_OFF)
        process->remedy = remedy;
    if (remedy.mode != FIX_OFF || group->finding.rule == RULE_FIX_REFUSED)
        process_needs(process, NEED_YES, "a call was refused", NULL);
    if (group->finding.rule == RULE_BREAKS_ON_UPGRADE)
        process_needs(process, NEED_MAYBE, "a later driver would refuse one of its calls", NULL);
    process->last_finding_seq = NUMBER(seq);
    void *refusal = map_find(&process->unexplained, NUMBER_KEY(NUMBER(seq)));
    if (refusal) {
        map_remove(&process->unexplained, refusal);
        process->explained++;
    }
}

void findings_expect(struct process *process, uint64_t seq)
{
    /* Past this many, the library may have counted a finding instead of writing it. */
    const bool must_be_logged = process->explained + process->unexplained.count < FINDINGS_IN_FULL;
    if (must_be_logged && seq != process->last_finding_seq)
        map_add_key(&process->unexplained, NUMBER_KEY(seq));
}

static void describe_own(struct group *group, const struct finding *finding, uint64_t order)
{
    group->rule = rules[finding->rule].name;
    group->severity = rules[finding->rule].severity;
    group->at.call = "";
    group->at.order = order;
    group->finding = *finding;
}

/* For a finding that the tool has made: one group for each rule. */
static struct group *add_own(struct process *process, const struct finding *finding)
{
    bool is_new;
    struct map *groups = &process->report->group_map;
    struct group *group =
        map_find_or_add(groups, NUMBER_KEY(finding->rule), sizeof *group, &is_new);
    groups_count(process, &group->at, 1);
    add_test(group, report_intern(process->report, ""), process_summary(process)->script);
    if (is_new)
        describe_own(group, finding, UINT64_MAX - (finding->rule != RULE_LEAK));
    return group;
}

struct place *findings_add_of_processes(struct report *report, const struct finding *finding)
{
    struct map *groups = &report->group_map;
    const uint64_t key[] = {finding->rule, groups->count};
    struct group *group =
        map_find_or_add(groups, (struct key){key, sizeof key}, sizeof *group, NULL);
    describe_own(group, finding, groups->count);
    add_test(group, "", "");
    group->at.count = 1;
    return &group->at;
}

/* Where the list is full, the least of them goes. Paths that hold nothing now still show which
 * functions are allocators. */
static void add_paths(struct report *report, struct finding *finding, const struct held_path *paths,
                      bool with_empty)
{
    for (size_t i = 0; paths && i < PATHS_LISTED && paths[i].frames; i++) {
        if (!with_empty && !paths[i].held.bytes)
            continue;
        const struct frames *frames = stacks_keep(report, paths[i].frames);
        struct held_path *place = finding->paths;
        for (struct held_path *other = place; other < finding->paths + PATHS_LISTED; other++) {
            const bool is_free_or_same =
                !other->frames || (other->frames == frames && other->source == paths[i].source);
            place = is_free_or_same || other->held.bytes < place->held.bytes ? other : place;
            if (is_free_or_same)
                break;
        }
        const bool is_other = place->frames != frames || place->source != paths[i].source;
        if (is_other && place->held.bytes > paths[i].held.bytes)
            continue;
        if (is_other)
            *place = (struct held_path){.frames = frames, .source = paths[i].source};
        place->held.bytes = add_saturating(place->held.bytes, paths[i].held.bytes);
        place->held.count = add_saturating(place->held.count, paths[i].held.count);
        place->is_growing |= paths[i].is_growing;
    }
}

/* A forked child has its parent's. */
static uint64_t never_freed(const struct process_summary *summary)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < summary->device_count; i++)
        bytes =
            add_saturating(bytes, summary->devices[i].is_forked ? 0 : summary->devices[i].ordinary);
    return bytes;
}

static void add_leak(struct process *process)
{
    const struct process_summary *summary = process_summary(process);
    const uint64_t ordinary = never_freed(summary);
    struct finding leak;
    if (!leak_find(&process->ledger, &leak) && ordinary < LEAST_ORDINARY_LEAK)
        return;
    const struct finding blank = {.rule = leak.rule, .cause = leak.cause};
    struct finding *sum = &add_own(process, &blank)->finding;
    sum->held_reserved += leak.held_reserved;
    sum->held_physical += leak.held_physical;
    sum->held_maps += leak.held_maps;
    if (ordinary < LEAST_ORDINARY_LEAK && process->logs_calls) {
        add_paths(process->report, sum, leak.paths, true);
        return;
    }
    sum->held_ordinary += ordinary < LEAST_ORDINARY_LEAK ? 0 : ordinary;
    for (size_t i = 0; i < summary->device_count; i++)
        add_paths(process->report, sum, summary->devices[i].latest.paths,
                  ordinary >= LEAST_ORDINARY_LEAK);
}

/* Any program takes a handful of buffers in a row, which is not worth a note. */
static bool has_growing_site(const struct held_path *paths)
{
    const uint64_t least_objects = 16;
    struct site_choice choice;
    struct site sites[4] = {0};
    sites_choose(&choice, paths, paths ? PATHS_LISTED : 0, NULL);
    choice.lists_only_growing = true;
    sites_largest(&choice, sites, COUNT_OF(sites));
    for (size_t i = 0; i < COUNT_OF(sites); i++)
        if (sites[i].held.bytes >= LEAST_ORDINARY_LEAK && sites[i].held.count >= least_objects)
            return true;
    return false;
}

static void add_growth(struct process *process)
{
    const struct process_summary *summary = process_summary(process);
    struct group *group = NULL;
    for (size_t i = 0; i < summary->device_count; i++) {
        const struct device_usage *device = &summary->devices[i];
        if (device->is_forked || !has_growing_site(device->at_end_of_work))
            continue;
        if (!group)
            group = add_own(process,
                            &(struct finding){.rule = RULE_GROWTH, .cause = CAUSE_still_growing});
        add_paths(process->report, &group->finding, device->at_end_of_work, true);
    }
}

void findings_end_process(struct process *process)
{
    for (const struct counted_place *counted = map_first(&process->places); counted;
         counted = map_next(counted)) {
        struct group *group = map_find(&process->report->group_map, map_key_of(counted->place));
        if (group && !group->message && advice_supersedes(&process->remedy, &group->finding.remedy))
            group->finding.remedy = process->remedy;
    }
    if (process->unexplained.count && !process->is_whole) {
        AUTO_FREE char *gap =
            must_format("the driver refused a call of %s, and the log lacks its finding",
                        process_summary(process)->command);
        names_add(&process->report->gaps, gap);
    }
    /* A process that was stopped had no chance to free anything. */
    if (process_summary(process)->has_end)
        add_leak(process);
    if (!process_summary(process)->has_failed)
        add_growth(process);
    map_clear(&process->unexplained, NULL);
}
