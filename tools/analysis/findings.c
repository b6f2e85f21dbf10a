#include "analysis/findings.h"

#include "analysis/devices.h"
#include "analysis/groups.h"
#include "analysis/logged_process.h"
#include "analysis/pictures.h"
#include "analysis/place.h"
#include "analysis/report.h"
#include "base/map.h"
#include "base/memory.h"
#include "common/rules/advice.h"
#include "common/rules/leak.h"
#include "log/json_in.h"

#include <string.h>

/* A refusal that the replay has found. */
struct unexplained {
    struct finding finding;
};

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
    const char *site = json_first(VALUE(sites));
    for (size_t i = 0; site && i < COUNT_OF(group->site_stacks); i++, site = json_next(site)) {
        group->site_stacks[i] = report_read_stack(report, record, json_member(site, KEY(stack)));
        group->finding.sites[i] =
            (struct share){&group->site_stacks[i], json_to_number(json_member(site, KEY(bytes))),
                           json_to_number(json_member(site, KEY(count)))};
    }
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

static void add_test(struct group *group, const char *name)
{
    struct group_test *test =
        map_find_or_add(&group->all_tests, string_key(name), sizeof *test, NULL);
    test->name = name;
}

void findings_add(struct process *process, const struct record *record)
{
    struct report *report = process->report;
    struct group *group = groups_take(process, &report->group_map, sizeof *group, record);
    if (!group->rule)
        describe_group(group, process, record);
    if (NUMBER(time_ns) >= group->last_ns) {
        group->last_ns = NUMBER(time_ns);
        group->last_run = process->run;
    }
    add_size(group, NUMBER(size));
    if (group->finding.rule == RULE_OUT_OF_MEMORY || group->finding.rule == RULE_FIX_OUT_OF_MEMORY)
        devices_mark_failure(process, record);
    add_test(group, STRING(test));

    const struct remedy remedy = remedy_from(record);
    if (remedy.mode != FIX_OFF)
        process->remedy = remedy;
    if (remedy.mode != FIX_OFF || group->finding.rule == RULE_FIX_REFUSED)
        process_needs(process, NEED_YES, "a call was refused", NULL);
    if (group->finding.rule == RULE_BREAKS_ON_UPGRADE)
        process_needs(process, NEED_MAYBE, "a later driver would refuse one of its calls", NULL);
    struct unexplained *refusal = map_find(&process->unexplained, NUMBER_KEY(NUMBER(seq)));
    if (refusal) {
        map_remove(&process->unexplained, refusal);
        process->explained++;
    }
}

void findings_expect(struct process *process, const struct finding *finding)
{
    /* Past this many, the library may have counted a finding instead of writing it. */
    if (process->explained + process->unexplained.count >= FINDINGS_IN_FULL)
        return;
    struct unexplained *refusal =
        map_find_or_add(&process->unexplained, NUMBER_KEY(finding->seq), sizeof *refusal, NULL);
    refusal->finding = *finding;
}

/* For a finding that the tool has made: one group for each rule. Returns it if it is not new. */
static struct group *add_own(struct process *process, const struct finding *finding)
{
    bool is_new;
    struct map *groups = &process->report->group_map;
    struct group *group =
        map_find_or_add(groups, NUMBER_KEY(finding->rule), sizeof *group, &is_new);
    groups_count(process, &group->at, 1);
    add_size(group, finding->size);
    add_test(group, "");
    if (!is_new)
        return group;
    group->is_rebuilt = finding->rule != RULE_LEAK;
    group->rule = rules[finding->rule].name;
    group->severity = rules[finding->rule].severity;
    group->at.call = group->is_rebuilt ? call_names[finding->call] : "";
    group->at.order = group->is_rebuilt ? groups->count : UINT64_MAX;
    group->finding = *finding;
    for (size_t i = 0; i < COUNT_OF(finding->sites) && finding->sites[i].bytes; i++) {
        const struct frames *frames = finding->sites[i].frames;
        const size_t size = frames->count * sizeof *frames->items;
        group->site_stacks[i] =
            (struct frames){frames->count, memcpy(must_allocate(size), frames->items, size)};
        group->finding.sites[i].frames = &group->site_stacks[i];
    }
    return NULL;
}

void findings_end_process(struct process *process)
{
    for (const struct counted_place *counted = map_first(&process->places); counted;
         counted = map_next(counted)) {
        struct group *group = map_find(&process->report->group_map, map_key_of(counted->place));
        if (group && !group->message && advice_supersedes(&process->remedy, &group->finding.remedy))
            group->finding.remedy = process->remedy;
    }
    for (const struct unexplained *refusal = map_first(&process->unexplained); refusal;
         refusal = map_next(refusal))
        if (!process->is_whole)
            add_own(process, &refusal->finding);
    struct finding leak;
    struct group *leaks = leak_find(&process->ledger, &leak) ? add_own(process, &leak) : NULL;
    if (leaks) {
        leaks->finding.held_reserved += leak.held_reserved;
        leaks->finding.held_physical += leak.held_physical;
        leaks->finding.held_maps += leak.held_maps;
    }
    map_clear(&process->unexplained, NULL);
}
