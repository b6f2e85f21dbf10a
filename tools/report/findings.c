#include "report/findings.h"

#include "report/pictures.h"

#include <stdlib.h>

/* One process's part in a group. */
struct share {
    struct interval key;
    struct group *group;
    bool has_sizes;
    enum fix_mode remedy;
    bool in_async_malloc;
    bool has_own_reservation;
    uint64_t page_size;
};

static void read_frames(struct report *report, const char *array, struct frames *frames)
{
    for (const char *element = json_first(array); element && frames->count < MOST_FRAMES;
         element = json_next(element)) {
        const char *module = report_intern_json(report, json_member(element, KEY(module)));
        const char *build_id = report_intern_json(report, json_member(element, KEY(build_id)));
        const uint64_t offset = json_to_number(json_member(element, KEY(offset)));
        struct frame *frame =
            node_for(&report->frames, hash_string(hash_string(offset, module), build_id),
                     sizeof *frame, NULL);
        frame->module = module;
        frame->build_id = build_id;
        frame->offset = offset;
        frames->items[frames->count++] = frame;
    }
}

static uint64_t hash_value(uint64_t hash, const char *value)
{
    char *string = json_to_string(value);
    hash = hash_string(hash, path_base(string));
    free(string);
    return hash;
}

/* The same rule at the same place. Modules go by name: each node may have its own copy. Without a
 * stack the size has to stand in for the place. */
static uint64_t key_of(const struct report *report, const struct record *record)
{
    const char *const *field = record->field;
    const uint64_t rule = hash_value(hash_value(0, field[FIELD_rule]), field[FIELD_severity]);
    const char *frame = json_first(field[FIELD_stack]);
    uint64_t key =
        hash_value(rule, field[FIELD_call]) + (frame ? 0 : json_to_number(field[FIELD_size]));
    for (; frame; frame = json_next(frame))
        if (json_member(frame, KEY(module))) /* generated code has no fixed address */
            key = hash_value(key + json_to_number(json_member(frame, KEY(offset))),
                             json_member(frame, KEY(module)));
    const bool has_room = report->group_tree.count < MOST_GROUPS;
    return has_room || interval_at(&report->group_tree, key) ? key : rule;
}

static void describe_group(struct group *group, const struct replay *replay,
                           const struct record *record)
{
    struct report *report = replay->report;
    const char *const *field = record->field;
    group->rule = report_intern_json(report, field[FIELD_rule]);
    const struct rule *rule = rule_named(group->rule);
    group->severity =
        (enum severity)json_choose(field[FIELD_severity], severity_names, SEVERITY_COUNT);
    if (group->severity == SEVERITY_COUNT)
        group->severity = rule ? rule->severity : SEVERITY_ERROR;
    group->order = report->group_tree.count;
    group->message = report_intern_json(report, field[FIELD_message]);
    group->call = report_intern_json(report, field[FIELD_call]);
    group->command = report->processes[replay->process].command;
    group->seq = json_to_number(field[FIELD_seq]);
    group->size = json_to_number(field[FIELD_size]);
    group->page_size = json_to_number(field[FIELD_page_size]);
    group->legal_size = json_to_number(field[FIELD_legal_size]);
    group->asked_size = json_to_number(field[FIELD_asked_size]);
    group->query_seq = json_to_number(field[FIELD_query_seq]);
    group->conflict_seq = json_to_number(field[FIELD_conflict_seq]);
    read_frames(report, field[FIELD_stack], &group->stack);
    read_frames(report, field[FIELD_query_stack], &group->query_stack);
}

static void add_size(struct group *group, uint64_t size)
{
    for (size_t i = 0; i < group->size_count; i++)
        if (group->sizes[i] == size)
            return;
    if (size && group->size_count < SIZES_PER_GROUP)
        group->sizes[group->size_count++] = size;
}

static void join(struct group *group, const struct replay *replay)
{
    const struct process_summary *process = &replay->report->processes[replay->process];
    group->processes++;
    if (process->has_rank) {
        group->ranks = must_extend(group->ranks, group->rank_count, sizeof *group->ranks);
        group->ranks[group->rank_count++] = process->rank;
    }
}

static enum fix_mode remedy_of(const struct record *record)
{
    int remedy = record->field[FIELD_query_seq] ? FIX_AUTO : FIX_GROW;
    char *word = json_to_string(record->field[FIELD_remedy]);
    setting_parse(SETTING_FIX, word, &remedy);
    free(word);
    return (enum fix_mode)remedy;
}

static void begin_share(struct share *share, struct replay *replay, const struct record *record,
                        const struct event *event)
{
    join(share->group, replay);
    share->has_sizes = record->field[FIELD_legal_size] || record->field[FIELD_remedy];
    share->remedy = remedy_of(record);
    share->in_async_malloc = event->asked_size != 0;
    share->page_size = event->page_size;

    struct live_reservation *reservation = NULL;
    if (event->address)
        reservation = replay_reservation_at(replay, event->address);
    else if (event->call == CALL_CREATE)
        reservation = replay_reservation_for(replay, event->size);
    share->has_own_reservation = reservation && reservation->object.size == event->size;
    if (share->group->count == 1)
        pictures_add_finding(replay, reservation, share->group, event);
}

void findings_add(struct process_findings *findings, struct replay *replay,
                  const struct record *record)
{
    const struct event event = event_from(record);
    const uint64_t key = key_of(replay->report, record);
    bool is_new;
    struct group *group = node_for(&replay->report->group_tree, key, sizeof *group, &is_new);
    if (is_new)
        describe_group(group, replay, record);
    group->count++;
    add_size(group, event.size);

    struct share *share = node_for(&findings->groups, key, sizeof *share, &is_new);
    share->group = group;
    if (is_new)
        begin_share(share, replay, record, &event);

    const uint64_t legal_size = json_to_number(record->field[FIELD_legal_size]);
    if (legal_size > event.size && findings->refused_sizes.count < MOST_PAIRS) {
        node_for(&findings->refused_sizes, event.size, sizeof(struct interval), &is_new);
        findings->padding_needed += is_new ? legal_size - event.size : 0;
    }
}

/* What the query fix would add to the small objects that were live together. */
static uint64_t cost_to_small(const struct small_objects *small, uint64_t page_size)
{
    const uint64_t rounded = small->peak_count * page_size;
    return rounded > small->bytes_at_peak ? rounded - small->bytes_at_peak : 0;
}

static struct advice advise(const struct share *share, const struct replay *replay,
                            uint64_t padding)
{
    const uint64_t to_small = max_u64(cost_to_small(&replay->small_physicals, share->page_size),
                                      cost_to_small(&replay->small_reservations, share->page_size));
    const bool may_pack = replay->packs || !share->has_own_reservation;
    if (share->remedy == FIX_OFF)
        return (struct advice){true, FIX_OFF, 0, "the caller has to change"};
    if (share->in_async_malloc && (share->remedy & FIX_QUERY))
        return (struct advice){true, FIX_QUERY, padding,
                               "inside async_malloc it asks about the real size, as a fixed "
                               "runtime does"};
    if (share->remedy == FIX_GROW)
        return (struct advice){true, FIX_GROW, padding,
                               may_pack ? "no 1-byte query is involved; if maps lie side by side, "
                                          "growing will be refused"
                                        : "no 1-byte query is involved"};
    if (share->remedy == FIX_QUERY || may_pack)
        return (struct advice){true, FIX_QUERY, padding + to_small,
                               "this program asks for its page size, and may put maps side by "
                               "side, where they cannot grow"};
    if (to_small)
        return (struct advice){
            true, FIX_GROW, padding,
            "each allocation has its own reservation, and small ones stay small"};
    return (struct advice){true, FIX_QUERY, padding,
                           "this program asks for its page size, and has no small allocations"};
}

/* The processes of a group share their settings, so the one in the worst position decides. */
static void merge_advice(struct advice *kept, const struct advice *advice)
{
    static const int reach[] = {[FIX_GROW] = 0, [FIX_QUERY] = 1, [FIX_OFF] = 2};
    if (!kept->is_given || reach[advice->mode] > reach[kept->mode] ||
        (advice->mode == kept->mode && advice->cost > kept->cost))
        *kept = *advice;
}

static void add_leak(const struct replay *replay)
{
    const struct rule *rule = &rules[RULE_LEAK];
    struct group *leak = node_for(&replay->report->group_tree, RULE_LEAK, sizeof *leak, NULL);
    leak->rule = rule->name;
    leak->severity = rule->severity;
    leak->call = "";
    if (leak->count++ == 0)
        leak->command = replay->report->processes[replay->process].command;
    join(leak, replay);
}

void findings_end_process(struct process_findings *findings, const struct replay *replay)
{
    INTERVAL_FOR_ALL (const struct share, share, &findings->groups) {
        const struct advice advice = advise(share, replay, findings->padding_needed);
        if (share->has_sizes)
            merge_advice(&share->group->advice, &advice);
    }
    if (replay->usage.held_reservations || replay->usage.held_physicals)
        add_leak(replay);
    interval_clear(&findings->groups, free);
    interval_clear(&findings->refused_sizes, free);
}
