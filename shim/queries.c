#include "queries.h"

#include "os/thread.h"
#include "util/interval.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    ANSWERS_KEPT = 4,
    /* A stack costs a hundred queries. After this many, an answer keeps the query that it has. */
    STACKS_PER_ANSWER = 32,
    DOOMED_KEPT = 1024
};

struct answer {
    _Atomic size_t page_size;
    _Atomic size_t size;
    atomic_uint stacks_taken;
    struct past_query query;
};

/* Never freed, so that the list can be read without the lock. */
struct device_queries {
    struct device_queries *next;
    ze_device_handle_t device;
    struct answer answers[ANSWERS_KEPT];
    struct past_query one_byte;
    _Atomic size_t first_step;
    atomic_bool knows_first_step;
};

/* A graph creates its memory long after async_malloc has returned; the size is the only link. */
struct doomed_allocation {
    struct interval size;
    ze_device_handle_t device;
    struct past_query query;
};

static _Atomic(struct device_queries *) devices;
static struct interval_tree doomed;

static struct device_queries *find(ze_device_handle_t device)
{
    struct device_queries *known = devices;
    while (known && known->device != device)
        known = known->next;
    return known;
}

static struct device_queries *find_or_add(ze_device_handle_t device)
{
    struct device_queries *known = find(device);
    if (!known && (known = calloc(1, sizeof *known))) {
        known->device = device;
        known->next = devices;
        devices = known;
    }
    return known;
}

/* The slot that holds this answer, else a free one, else NULL. */
static struct answer *slot_for(struct device_queries *known, size_t page_size)
{
    for (struct answer *slot = known->answers; slot < known->answers + ANSWERS_KEPT; slot++)
        if (slot->page_size == page_size || slot->page_size == 0)
            return slot;
    return NULL;
}

bool queries_know(ze_device_handle_t device, size_t size, size_t answer)
{
    struct device_queries *known = find(device);
    if (!known)
        return false;
    const struct answer *slot = slot_for(known, answer);
    return !slot || slot->stacks_taken >= STACKS_PER_ANSWER ||
           (slot->stacks_taken && slot->size == size);
}

static void remember_doomed(ze_device_handle_t device, size_t size, const struct past_query *query)
{
    struct doomed_allocation *entry = interval_at(&doomed, size);
    if (!entry && doomed.count >= DOOMED_KEPT)
        entry = (struct doomed_allocation *)doomed.root;
    if (entry)
        interval_remove(&doomed, &entry->size);
    else if (!(entry = malloc(sizeof *entry)))
        return;
    entry->device = device;
    entry->query = *query;
    interval_insert(&doomed, &entry->size, size, 1);
}

void queries_remember(const struct call *query, bool is_one_byte, size_t doomed_size)
{
    struct past_query past = {.seq = query->seq,
                              .size = is_one_byte ? query->size : query->plan.sent_size,
                              .answer = query->page_size,
                              .asked_size = query->asked_size,
                              .is_one_byte = is_one_byte,
                              .rewritten = call_is_rewritten(query)};
    stack_capture(&past.stack);

    state_lock();
    struct device_queries *known = find_or_add(query->device);
    struct answer *slot = known && !is_one_byte ? slot_for(known, past.answer) : NULL;
    if (slot) {
        slot->query = past;
        slot->page_size = past.answer;
        slot->size = past.size;
        slot->stacks_taken++;
    } else if (known && is_one_byte) {
        known->one_byte = past;
    }
    if (doomed_size)
        remember_doomed(query->device, doomed_size, &past);
    state_unlock();
}

static void consider(const struct past_query *query, uint64_t value, size_t page_size,
                     const struct past_query **best)
{
    if (!query->seq || query->answer >= page_size || !is_multiple(value, query->answer))
        return;
    const bool same_kind = *best && (*best)->is_one_byte == query->is_one_byte;
    if (!*best || (same_kind ? query->seq > (*best)->seq : query->is_one_byte))
        *best = query;
}

struct past_query queries_blame(ze_device_handle_t device, uint64_t value, size_t page_size,
                                size_t size)
{
    const struct past_query *best = NULL;
    state_lock();
    for (const struct device_queries *known = devices; known; known = known->next) {
        if (device && known->device != device)
            continue;
        consider(&known->one_byte, value, page_size, &best);
        for (size_t i = 0; i < ANSWERS_KEPT; i++)
            if (known->answers[i].query.size < size)
                consider(&known->answers[i].query, value, page_size, &best);
    }
    const struct doomed_allocation *exact = interval_at(&doomed, size);
    if (exact && value == size && (!device || exact->device == device))
        best = &exact->query;
    struct past_query blamed = best ? *best : (struct past_query){0};
    state_unlock();

    if (round_up(blamed.asked_size, blamed.answer) != size)
        blamed.asked_size = 0; /* that was another allocation */
    return blamed;
}

struct past_query queries_last_one_byte(ze_device_handle_t device)
{
    state_lock();
    const struct device_queries *known = find(device);
    const struct past_query query = known ? known->one_byte : (struct past_query){0};
    state_unlock();
    return query;
}

size_t queries_first_step(const struct page_source *source)
{
    struct device_queries *known = find(source->device);
    if (known && known->knows_first_step)
        return known->first_step;
    if (!pages_size_for(source, 1))
        return 0;

    const size_t step = pages_first_step(source);
    state_lock();
    if ((known = find_or_add(source->device))) {
        known->first_step = step;
        known->knows_first_step = true;
    }
    state_unlock();
    return step;
}
