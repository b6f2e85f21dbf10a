/* Remembers page-size queries, and chooses the one to blame for a refusal. */
#include "common/rules/queries.h"
#include "common/base/heap.h"

enum {
    /* A stack costs a hundred queries. After this many, a device keeps the query that it has. */
    MOST_OTHER_QUERIES = 32
};

struct device_queries {
    struct interval handle;
    struct past_query one_byte;
    struct past_query other; /* the latest of those with the smallest answer */
    unsigned others_kept;
};

/* A graph creates its memory long after async_malloc has returned; the size is the only link. */
struct illegal_size {
    struct interval size;
    struct past_query query;
};

/* Whether the query asks about 1 byte in place of a real size. Inside async_malloc it does not if
 * the allocation is itself 1 byte, or if the fix has put the real size in. */
static bool is_one_byte(const struct step *query)
{
    const struct call *call = &query->call;
    return call->size == 1 &&
           !(call->in_async_malloc && query->outcome.sent_size >= call->asked_size);
}

static bool leads_to_illegal_size(const struct step *query)
{
    return is_one_byte(query) &&
           query->facts.of_size.legal_size > call_judged_size(&query->call, &query->facts);
}

/* Whether the query says more than those that its device, which may be NULL, has kept. */
static bool is_worth_keeping(const struct device_queries *known, const struct step *query)
{
    const struct call *call = &query->call;
    if (is_one_byte(query)) {
        const bool is_first = !known || !known->one_byte.seq;
        return is_first || !call->in_async_malloc || leads_to_illegal_size(query);
    }
    if (call->in_async_malloc)
        return false;
    const bool is_first = !known || !known->other.seq;
    return is_first || (known->others_kept < MOST_OTHER_QUERIES && known->other.size != call->size);
}

bool queries_want_stack(const struct queries *queries, const struct step *query)
{
    return query->call.size < query->facts.of_device.pages.large_from &&
           is_worth_keeping(interval_at(&queries->devices, (uintptr_t)query->call.device), query);
}

void queries_remember(struct queries *queries, const struct step *query, const void *stack)
{
    struct device_queries *known =
        interval_find_or_add(&queries->devices, (uintptr_t)query->call.device, sizeof *known);
    if (!known || !is_worth_keeping(known, query))
        return;
    const struct past_query past = {.seq = query->seq,
                                    .size = query->call.size,
                                    .answer = query->outcome.answer,
                                    .asked_size = query->call.asked_size,
                                    .is_one_byte = is_one_byte(query),
                                    .stack = stack};
    if (past.is_one_byte) {
        known->one_byte = past;
    } else if (!known->other.seq || past.answer <= known->other.answer) {
        known->other = past;
        known->others_kept += past.stack != NULL;
    }
    if (!leads_to_illegal_size(query))
        return;
    struct illegal_size *entry = interval_find_or_add(
        &queries->illegal_sizes, call_judged_size(&query->call, &query->facts), sizeof *entry);
    if (entry)
        entry->query = past;
}

/* Keeps the likelier of two: a 1-byte query before another, and then the later. */
static void consider(const struct past_query *query, uint64_t value, size_t page_size,
                     struct past_query *best)
{
    if (!query->seq || query->answer >= page_size || !is_multiple(value, query->answer))
        return;
    if (best->is_one_byte == query->is_one_byte ? query->seq > best->seq : query->is_one_byte)
        *best = *query;
}

struct past_query queries_blame(const struct queries *queries, const struct step *step,
                                uint64_t value, size_t page_size)
{
    const struct call *call = &step->call;
    const struct illegal_size *exact = interval_at(&queries->illegal_sizes, call->size);
    if (exact && value == call->size)
        return exact->query;

    struct past_query best = {0};
    struct past_query elsewhere = {0};
    INTERVAL_FOR_ALL (const struct device_queries, known, &queries->devices) {
        struct past_query *kept =
            known->handle.start == (uintptr_t)step->facts.device ? &best : &elsewhere;
        consider(&known->one_byte, value, page_size, kept);
        if (known->other.size < call->size)
            consider(&known->other, value, page_size, kept);
    }
    best = best.seq ? best : elsewhere;
    if (round_up(best.asked_size, best.answer) != call->size)
        best.asked_size = 0; /* that was another allocation */
    return best;
}

struct past_query queries_last_one_byte(const struct queries *queries)
{
    struct past_query last = {0};
    INTERVAL_FOR_ALL (const struct device_queries, known, &queries->devices)
        if (known->one_byte.seq > last.seq)
            last = known->one_byte;
    return last;
}

void queries_clear(struct queries *queries)
{
    interval_clear(&queries->devices, heap_free);
    interval_clear(&queries->illegal_sizes, heap_free);
}
