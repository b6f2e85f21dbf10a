/* Counts what happened in one process with what happened at the same place in the others. */
#include "analysis/logged_process.h"

static uint64_t hash_value(uint64_t hash, const char *value)
{
    char *string = json_to_string(value);
    hash = hash_string(hash, path_base(string));
    free(string);
    return hash;
}

static uint64_t kind_of(const struct record *record)
{
    const char *const *field = record->field;
    return hash_value(hash_value(hash_value(1, field[FIELD_rule]), field[FIELD_severity]),
                      field[FIELD_mode]);
}

/* Modules go by name: each node may have its own copy. Without a stack the size has to stand in for
 * the place. */
static uint64_t place_of(const struct record *record)
{
    const char *const *field = record->field;
    const char *frame = json_first(field[FIELD_stack]);
    uint64_t key = hash_value(hash_value(kind_of(record), field[FIELD_call]), field[FIELD_cause]) +
                   (frame ? 0 : NUMBER(size));
    for (; frame; frame = json_next(frame))
        if (json_member(frame, KEY(module))) /* generated code has no fixed address */
            key = hash_value(key + json_to_number(json_member(frame, KEY(offset))),
                             json_member(frame, KEY(module)));
    return key;
}

void groups_count(struct process *process, struct group *group, uint64_t count)
{
    bool is_new;
    struct membership *member =
        node_for(&process->groups, group->key.start, sizeof *member, &is_new);
    const struct process_summary *summary = process_summary(process);
    member->group = group;
    group->count = add_saturating(group->count, count);
    if (!is_new)
        return;
    group->processes++;
    report_add_name(process->report, &group->commands, summary->command);
    if (summary->has_rank) {
        group->ranks = must_extend(group->ranks, group->rank_count, sizeof *group->ranks);
        group->ranks[group->rank_count++] = summary->rank;
    }
}

static struct membership *site_of(struct process *process, const struct record *record)
{
    return node_for(&process->sites, NUMBER(site), sizeof(struct membership), NULL);
}

struct group *groups_take(struct process *process, struct interval_tree *tree,
                          const struct record *record, bool *is_new)
{
    struct group *group = node_for(tree, place_of(record), sizeof *group, is_new);
    if (*is_new) {
        group->order = tree->count;
        group->call = report_intern_json(process->report, record->field[FIELD_call]);
        group->stack = report_read_stack(process->report, record, record->field[FIELD_stack]);
    }
    groups_count(process, group, 1);
    if (NUMBER(time_ns) >= group->last_ns) {
        group->last_ns = NUMBER(time_ns);
        group->last_command = process->command_key;
    }
    site_of(process, record)->group = group;
    return group;
}

void groups_take_tally(struct process *process, enum record_type type, const struct record *record)
{
    struct report *report = process->report;
    struct group *group = site_of(process, record)->group;
    if (type == RECORD_fix) {
        bool is_new;
        group = groups_take(process, &report->fix_tree, record, &is_new);
        const char *mode = record->field[FIELD_mode];
        group->mode = json_equals(mode, fix_mode_name(FIX_QUERY)) ? FIX_QUERY
                      : json_equals(mode, fix_mode_name(FIX_FIT)) ? FIX_FIT
                                                                  : FIX_GROW;
        group->finding.asked_size = max_u64(group->finding.asked_size, NUMBER(asked_size));
        process_needs(process, group_proves_need(group) ? NEED_YES : NEED_MAYBE, "", group);
    } else if (type == RECORD_kernel || (NUMBER(site) && NUMBER(site) == process->kernel_site)) {
        process->began_without_call |= NUMBER(record) == 2; /* as release 1.1 shows it */
        process->kernel_site = NUMBER(site);
        report->skipped_kernels = add_saturating(report->skipped_kernels, NUMBER(count));
    } else if (group) {
        groups_count(process, group, NUMBER(count));
    }
    if (!group || group->mode == FIX_OFF)
        return;
    group->added_bytes = add_saturating(group->added_bytes, NUMBER(added_bytes));
    if (!process->logs_calls) { /* else the replay counts them */
        process->fixed_calls += NUMBER(count);
        process_summary(process)->usage.added_physical += NUMBER(added_bytes);
    }
}
