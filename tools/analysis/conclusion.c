#include "analysis/conclusion.h"

#include "analysis/cards.h"
#include "analysis/kernels.h"
#include "analysis/place.h"
#include "analysis/report.h"
#include "analysis/runs.h"
#include "analysis/signature.h"
#include "analysis/suppressions.h"
#include "analysis/symbols.h"
#include "analysis/verdict.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/names.h"
#include "common/finding/wording.h"
#include "log/reader.h"

#include <stdlib.h>
#include <string.h>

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
    if (a->need.level != b->need.level)
        return compare_u64(b->need.level, a->need.level);
    return a->path != b->path ? strcmp(a->path, b->path) : strcmp(a->script, b->script);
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

static void write_message(struct report *report, struct group *group)
{
    SCRATCH_TEXT(message);
    finding_put_message(&message, &group->finding, &group->at.stack, &group->query_stack);
    group->message = report_intern(report, message.data);
}

static void list_tests(struct group *group)
{
    for (const struct group_test *test = map_first(&group->all_tests); test; test = map_next(test))
        if (!test->is_suppressed || group->suppressed_by)
            names_add(&group->tests, test->name);
    qsort(group->tests.items, group->tests.count, sizeof *group->tests.items, compare_strings);
}

/* The map's values, as a new array of pointers. */
static void *sorted(const struct map *map, int (*compare)(const void *, const void *))
{
    const void **values = must_allocate(map->count * sizeof *values);
    size_t count = 0;
    for (const void *value = map_first(map); value; value = map_next(value))
        values[count++] = value;
    qsort(values, count, sizeof *values, compare);
    return values;
}

static int by_size(const void *first, const void *second)
{
    const struct pair *a = *(const struct pair *const *)first;
    const struct pair *b = *(const struct pair *const *)second;
    if (a->size != b->size)
        return compare_u64(a->size, b->size);
    /* Of one size, the calls come as an allocation makes them. */
    if (a->call != b->call)
        return compare_u64(a->call, b->call);
    if (a->sent_size != b->sent_size)
        return compare_u64(b->sent_size, a->sent_size);
    return a->page_size != b->page_size ? compare_u64(a->page_size, b->page_size)
                                        : strcmp(a->result, b->result);
}

static bool has_gap(const struct report *report)
{
    const struct log_counts *counts = &report->sink.counts;
    const bool lost_records =
        report->certainly_lost || report->without_start || counts->damaged_records;
    /* An empty file with no log beside it was more likely made for a process with nothing to write.
     */
    const bool lost_logs = counts->unread.total || (counts->empty_logs && counts->logs);
    return lost_records || lost_logs || report->gaps.total;
}

static bool has_failing_finding(const struct report *report)
{
    for (size_t i = 0; i < report->group_count; i++) {
        const struct group *group = report->groups[i];
        const bool is_accepted = report->writes_baseline && group_fits_baseline(group);
        if (group->severity >= report->fail_on && !group->is_in_doubt && !is_accepted)
            return true;
    }
    return false;
}

static struct evidence evidence_of(const struct report *report)
{
    const bool has_fault =
        report->standing[SEVERITY_ERROR] || report->standing[SEVERITY_WARNING] ||
        (report->suppressed_count && report->suppressed[0]->severity != SEVERITY_NOTE);
    const bool has_failed = report->has_failed_command || report->has_failed_process;
    return (struct evidence){.has_failing_finding = has_failing_finding(report),
                             .needed_forbidden_fix = report->needed_forbidden_fix.total != 0,
                             .has_no_gap = !has_gap(report),
                             .saw_something = report->calls || report->allocations,
                             .saw_everything =
                                 report->is_complete && !report->kernel_map.count && !has_failed,
                             .found_nothing = !has_fault && !report->fix_map.count};
}

static enum stage next_stage(const struct report *report, struct evidence evidence)
{
    const bool shows_no_need = evidence.saw_something && evidence.has_no_gap &&
                               !report->lost_records && !report->absent_processes &&
                               report->programs[0]->need.level == NEED_NO;
    if (shows_no_need && report->with_fix)
        return STAGE_FIX_OFF;
    return shows_no_need && report->is_audit ? STAGE_REMOVAL : STAGE_STAY;
}

static void judge(struct report *report)
{
    report->absent_processes = runs_count_absent(report);
    report->is_complete = !has_gap(report) && !report->lost_records && !report->without_end &&
                          !report->sink.counts.empty_logs && !report->absent_processes;
    for (size_t i = 0; i < report->fix_map.count; i++)
        report->needed_fix |= report->fixes[i]->averted_refusal;
    const struct evidence evidence = evidence_of(report);
    report->verdict = verdict_from(evidence);
    report->next_stage = next_stage(report, evidence);
}

void report_conclude(struct report *report, const struct suppressions *suppressions,
                     enum shown shown)
{
    cards_conclude(report);
    shown_mark(report, shown, suppressions);
    symbols_resolve(report);
    report->too_early += report->sink.counts.early_files;
    signatures_assign(report);
    suppressions_apply(suppressions, report);
    kernels_conclude(report);
    for (struct group *group = map_first(&report->group_map); group; group = map_next(group)) {
        if (!group->message)
            write_message(report, group);
        list_tests(group);
        sort_ranks(&group->at);
        report->standing[group->severity] += !group->suppressed_by;
        const struct latest_run *run = group->last_run;
        group->later_run_ns =
            run && group->last_ns && run->start_ns > group->last_ns ? run->start_ns : 0;
        (*(group->suppressed_by ? &report->suppressed_count : &report->group_count))++;
    }
    report->groups = sorted(&report->group_map, by_severity);
    report->suppressed = report->groups + report->group_count;
    for (struct place *place = map_first(&report->fix_map); place; place = map_next(place))
        sort_ranks(place);
    report->fixes = sorted(&report->fix_map, by_order);
    report->programs = sorted(&report->program_map, by_need);
    report->pairs = sorted(&report->pair_map, by_size);
    judge(report);
}
