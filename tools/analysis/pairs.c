/* The table of sizes and page sizes. */
#include "analysis/report.h"

void pairs_count(struct report *report, const struct call *call, const char *result)
{
    const bool succeeded = call_succeeded(call);
    const uint64_t parts[] = {call->size, call->page_size, call->plan.sent_size, call->result};
    uint64_t key = call->id;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        key = hash_number(hash_number(key, 0), parts[i]);

    /* Failures are let in past the limit, up to twice it: they are what the table is for. */
    struct pair *pair = interval_at(&report->pair_tree, key);
    if (!pair && report->pair_tree.count >= (size_t)MOST_PAIRS * (succeeded ? 1 : 2)) {
        report->calls_past_pairs++;
        return;
    }
    if (!pair) {
        pair = node_for(&report->pair_tree, key, sizeof *pair, NULL);
        *pair = (struct pair){.key = pair->key,
                              .call = call->id,
                              .size = call->size,
                              .page_size = call->page_size,
                              .sent_size = call->plan.sent_size,
                              .result = report_intern_json(report, result),
                              .succeeded = succeeded};
    }
    pair->count++;
}

bool pairs_shows(const struct report *report, size_t index, size_t limit)
{
    return !report->pairs[index]->succeeded || index < limit / 2 ||
           report->pair_tree.count - index <= limit / 2;
}

uint64_t pairs_calls_not_shown(const struct report *report, size_t limit)
{
    uint64_t calls = report->calls_past_pairs;
    for (size_t i = 0; i < report->pair_tree.count; i++)
        calls += pairs_shows(report, i, limit) ? 0 : report->pairs[i]->count;
    return calls;
}
