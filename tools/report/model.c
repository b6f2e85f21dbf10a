#include "report/model.h"

#include "report/json_in.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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

const char *report_intern_json(struct report *report, const char *value)
{
    char *string = json_to_string(value);
    const char *kept = report_intern(report, string);
    free(string);
    return kept;
}

static int compare_u64(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_value(const void *a, const void *b)
{
    return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

static int by_severity(const void *first, const void *second)
{
    const struct group *a = *(const struct group *const *)first;
    const struct group *b = *(const struct group *const *)second;
    return a->severity != b->severity ? compare_u64(b->severity, a->severity)
                                      : compare_u64(a->order, b->order);
}

static int by_size(const void *first, const void *second)
{
    const struct pair *a = *(const struct pair *const *)first;
    const struct pair *b = *(const struct pair *const *)second;
    if (a->size != b->size)
        return compare_u64(a->size, b->size);
    return a->call != b->call ? compare_u64(a->call, b->call)
                              : compare_u64(a->key.start, b->key.start);
}

static void sort_ranks(struct group *group)
{
    if (!group->ranks)
        return;
    qsort(group->ranks, group->rank_count, sizeof *group->ranks, by_value);
    size_t kept = 0;
    for (size_t i = 0; i < group->rank_count; i++)
        if (kept == 0 || group->ranks[kept - 1] != group->ranks[i])
            group->ranks[kept++] = group->ranks[i];
    group->rank_count = kept;
}

static void word_the_leak(struct report *report, struct group *leak)
{
    const struct usage *usage = &report->usage;
    char *message = must_format(
        "Still held when the log ends: %" PRIu64 " reservation(s) of %s, %" PRIu64
        " physical object(s) of %s,\nand %" PRIu64
        " map(s). Pools do this on purpose, and so does a program that stopped on an error.",
        usage->held_reservations, SHORT_SIZE(usage->held_reserved), usage->held_physicals,
        SHORT_SIZE(usage->held_physical), usage->held_maps);
    leak->message = report_intern(report, message);
    leak->order = UINT64_MAX;
    free(message);
}

void report_conclude(struct report *report)
{
    report->groups = must_allocate(report->group_tree.count * sizeof(struct group *));
    INTERVAL_FOR_ALL (struct group, group, &report->group_tree) {
        sort_ranks(group);
        if (!group->message)
            word_the_leak(report, group);
        report->groups[report->group_count++] = group;
    }
    qsort(report->groups, report->group_count, sizeof(struct group *), by_severity);

    report->pairs = must_allocate(report->pair_tree.count * sizeof(struct pair *));
    INTERVAL_FOR_ALL (const struct pair, pair, &report->pair_tree)
        report->pairs[report->pair_count++] = pair;
    qsort(report->pairs, report->pair_count, sizeof(struct pair *), by_size);
}

enum status report_status(const struct report *report)
{
    if (report->group_count && report->groups[0]->severity >= report->fail_on)
        return STATUS_FINDINGS;
    return report->calls ? STATUS_CLEAN : STATUS_NO_CALLS;
}

bool report_is_complete(const struct report *report)
{
    return !report->lost_records && !report->damaged_records && !report->without_start &&
           !report->without_end && !report->empty_logs;
}

bool report_shows_pair(const struct report *report, size_t index, size_t limit)
{
    return !report->pairs[index]->succeeded || index < limit / 2 ||
           report->pair_count - index <= limit / 2;
}

uint64_t report_calls_not_shown(const struct report *report, size_t limit)
{
    uint64_t calls = report->calls_past_pairs;
    for (size_t i = 0; i < report->pair_count; i++)
        calls += report_shows_pair(report, i, limit) ? 0 : report->pairs[i]->count;
    return calls;
}

static void free_group(void *group)
{
    free(((struct group *)group)->ranks);
    free(group);
}

void report_free(struct report *report)
{
    interval_clear(&report->strings, free);
    interval_clear(&report->frames, free);
    interval_clear(&report->pair_tree, free);
    interval_clear(&report->group_tree, free_group);
    for (size_t i = 0; i < report->picture_count; i++)
        free(report->pictures[i].maps);
    for (size_t i = 0; i < MOST_TIMELINES; i++)
        free(report->timelines[i]);
    free(report->drivers.items);
    free(report->loaders.items);
    free(report->processes);
    free(report->groups);
    free(report->pairs);
}
