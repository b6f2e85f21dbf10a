/* Makes findings from the facts of a call. */
#include "common/rules/review.h"
#include "common/base/heap.h"

static struct finding *next_place(struct review *review)
{
    struct history *history = review->history;
    if (!review->findings) {
        review->findings =
            history->spare_is_taken ? heap_allocate(sizeof history->spare) : history->spare;
        history->spare_is_taken = true;
    }
    const bool has_room = review->findings && review->count < MOST_FINDINGS;
    return has_room ? &review->findings[review->count++] : &history->unreported;
}

void review_end(struct review *review)
{
    if (review->findings == review->history->spare)
        review->history->spare_is_taken = false;
    else
        heap_free(review->findings);
    review->findings = NULL;
    review->count = 0;
}

struct finding *review_add(struct review *review, enum rule_id rule, enum cause cause)
{
    const struct step *step = review->step;
    const struct call *call = &step->call;
    struct finding *finding = memset(next_place(review), 0, sizeof *finding);
    finding->rule = rule;
    finding->cause = cause;
    finding->call = call->id;
    finding->has_result = review->has_returned;
    finding->result = step->outcome.result;
    finding->seq = step->seq;
    finding->size = call->size;
    finding->offset = call->offset;
    finding->device = (uintptr_t)step->facts.device;
    finding->address = call->address;
    finding->physical = (uintptr_t)call->physical;
    if (step_driver(step)->is_known)
        finding->driver_build = driver_build(step->facts.of_device.driver_version);
    return finding;
}

struct finding *review_add_conflict(struct review *review, enum rule_id rule, enum cause cause,
                                    const struct extent *object)
{
    struct finding *finding = review_add(review, rule, cause);
    finding->conflict_seq = object->seq;
    finding->conflict_size = object->size;
    finding->conflict_address = object->address;
    return finding;
}

struct finding *review_add_misfit(struct review *review, enum rule_id rule, enum cause cause,
                                  uint64_t value, size_t page_size)
{
    const struct step *step = review->step;
    const struct pages *pages = &step->facts.of_device.pages;
    const size_t large = pages->is_steady ? pages->large : 0;
    /* No answer to a query would have placed a map that is a page of its own. */
    const bool is_own_page = large && page_size > large;
    struct finding *finding = review_add(review, rule, cause);
    if (value && !is_own_page) {
        const struct past_query query =
            queries_blame(&review->history->queries, step, value, page_size);
        review_blame(finding, &query);
    }
    finding->page_size = page_size;
    finding->legal_size = page_size == CPU_PAGE ? round_up(max_u64(step->call.size, 1), CPU_PAGE)
                                                : step->facts.of_size.legal_size;
    finding->granularity = page_size == large || finding->query_seq ? large : 0;
    return finding;
}

void review_blame(struct finding *finding, const struct past_query *query)
{
    finding->query_seq = query->seq;
    finding->query_size = query->size;
    finding->query_answer = query->answer;
    finding->query_stack = query->stack;
    finding->asked_size = query->asked_size;
}
