/* The report's strings and stacks, its conclusion, and its verdict. */
#include "analysis/report.h"

struct string {
    struct interval key;
    char chars[];
};

const char *report_intern(struct report *report, const char *string)
{
    bool is_new;
    const size_t size = strlen(string) + 1;
    struct string *kept =
        node_for(&report->strings, hash_string(0, string), sizeof *kept + size, &is_new);
    if (is_new)
        memcpy(kept->chars, string, size);
    return kept->chars;
}

void report_add_name(struct report *report, struct names *names, const char *name)
{
    bool is_new = false;
    if (*name)
        node_for(&report->named, hash_string((uintptr_t)names, name), sizeof(struct interval),
                 &is_new);
    names->total += is_new;
    if (is_new && names->count < MOST_NAMES)
        names->items[names->count++] = report_intern(report, name);
}

const char *place_owner(const struct place *place)
{
    const struct frame *owner = frames_owner(&place->stack);
    return owner ? path_base(owner->module) : "";
}

struct frames report_read_stack(struct report *report, const struct record *record,
                                const char *array)
{
    struct frames frames = {0};
    for (const char *element = json_first(array); element && frames.count < MOST_FRAMES;
         element = json_next(element)) {
        APPEND(frames.items, frames.count) = (struct frame){
            .module = report_intern_json(report, json_member(element, KEY(module))),
            .build_id = report_intern_json(report, json_member(element, KEY(build_id))),
            .offset = json_to_number(json_member(element, KEY(offset))),
            .function = report_intern_json(report, json_member(element, KEY(function))),
            .file = ""};
        /* Without a build id, only its date shows that a binary has been rebuilt since the run. */
        struct frame *frame = &frames.items[frames.count - 1];
        struct stat status;
        if (!*frame->build_id && stat(frame->module, &status) == 0 &&
            (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec >
                NUMBER(time_ns))
            frame->build_id = "of an earlier build";
    }
    return frames;
}

static int by_value(const void *a, const void *b)
{
    return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

static int by_order(const void *a, const void *b)
{
    return compare_u64((*(const struct place *const *)a)->order,
                       (*(const struct place *const *)b)->order);
}

static int by_severity(const void *first, const void *second)
{
    const struct group *a = *(const struct group *const *)first;
    const struct group *b = *(const struct group *const *)second;
    if (!a->suppressed_by != !b->suppressed_by)
        return a->suppressed_by ? 1 : -1;
    return a->severity == b->severity ? by_order(first, second)
                                      : compare_u64(b->severity, a->severity);
}

static int by_need(const void *first, const void *second)
{
    const struct program *a = *(const struct program *const *)first;
    const struct program *b = *(const struct program *const *)second;
    return a->need.level != b->need.level ? compare_u64(b->need.level, a->need.level)
                                          : strcmp(a->path, b->path);
}

static void sort_ranks(struct place *place)
{
    if (!place->ranks)
        return;
    qsort(place->ranks, place->rank_count, sizeof *place->ranks, by_value);
    size_t kept = 0;
    for (size_t i = 0; i < place->rank_count; i++)
        if (kept == 0 || place->ranks[kept - 1] != place->ranks[i])
            place->ranks[kept++] = place->ranks[i];
    place->rank_count = kept;
}

static void word(struct report *report, struct group *group)
{
    SCRATCH_TEXT(message);
    finding_put_message(&message, &group->finding, &group->at.stack, &group->query_stack);
    if (group->is_rebuilt)
        text_puts(&message, "\nNote:     The finding's own record is missing, and with it the "
                            "stacks and the remedy.");
    group->message = report_intern(report, message.data);
}

static void list_tests(struct report *report, struct group *group)
{
    INTERVAL_FOR_ALL (const struct group_test, test, &group->all_tests)
        if (!test->is_suppressed || group->suppressed_by)
            report_add_name(report, &group->tests, test->name);
    qsort(group->tests.items, group->tests.count, sizeof *group->tests.items, compare_strings);
}

/* The tree's nodes, as a new array of pointers. */
static void *sorted(const struct interval_tree *tree, int (*compare)(const void *, const void *))
{
    const void **nodes = must_allocate(tree->count * sizeof *nodes);
    size_t count = 0;
    INTERVAL_FOR_ALL (const void, node, tree)
        nodes[count++] = node;
    qsort(nodes, count, sizeof *nodes, compare);
    return nodes;
}

static int by_size(const void *first, const void *second)
{
    const struct pair *a = *(const struct pair *const *)first;
    const struct pair *b = *(const struct pair *const *)second;
    if (a->size != b->size)
        return compare_u64(a->size, b->size);
    /* Of one size, the calls come as an allocation makes them. */
    return a->call != b->call ? compare_u64(a->call, b->call)
                              : compare_u64(a->key.start, b->key.start);
}

static void judge(struct report *report)
{
    /* A log may stop anywhere, even in mid-line, because its process did. An empty file with no log
     * beside it was more likely made for a process that had nothing to write. */
    const struct log_counts *counts = &report->sink.counts;
    const bool lacks_evidence = report->certainly_lost || report->without_start ||
                                counts->unread_logs || counts->damaged_records > counts->cut_ends ||
                                (counts->empty_logs && counts->logs);
    const bool fails = report->group_count && report->groups[0]->severity >= report->fail_on;
    report->verdict = fails ? STATUS_FINDINGS : report->calls ? STATUS_CLEAN : STATUS_NO_CALLS;
    report->status = !fails && lacks_evidence ? STATUS_TROUBLE : report->verdict;
    report->is_complete = !lacks_evidence && !report->lost_records && !counts->damaged_records &&
                          !report->without_end && !counts->empty_logs;
    report->is_clean =
        report->status == STATUS_CLEAN && report->is_complete &&
        !report->standing[SEVERITY_WARNING] &&
        !(report->suppressed_count && report->suppressed[0]->severity != SEVERITY_NOTE);
    report->can_retire_fix = report->with_fix && report->calls && report->is_complete &&
                             report->programs[0]->need.level == NEED_NO;
}

void report_conclude(struct report *report, const struct suppressions *suppressions)
{
    suppressions_apply(suppressions, report);
    INTERVAL_FOR_ALL (struct group, group, &report->group_tree) {
        if (!group->message)
            word(report, group);
        list_tests(report, group);
        sort_ranks(&group->at);
        report->standing[group->severity] += !group->suppressed_by;
        const struct latest_run *run = interval_at(&report->latest_runs, group->last_command);
        group->later_run_ns =
            run && group->last_ns && run->start_ns > group->last_ns ? run->start_ns : 0;
        (*(group->suppressed_by ? &report->suppressed_count : &report->group_count))++;
    }
    report->groups = sorted(&report->group_tree, by_severity);
    report->suppressed = report->groups + report->group_count;
    INTERVAL_FOR_ALL (struct place, place, &report->fix_tree)
        sort_ranks(place);
    report->fixes = sorted(&report->fix_tree, by_order);
    report->programs = sorted(&report->program_tree, by_need);
    report->pairs = sorted(&report->pair_tree, by_size);
    judge(report);
}
