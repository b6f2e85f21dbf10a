/* Finds which argument of a refused call misses which page, and what is to blame. */
#include "common/rules/check_size.h"
#include "common/driver/misfit.h"
#include "common/ledger/effects.h"
#include "common/rules/advice.h"

struct fault {
    enum cause cause; /* CAUSE_NONE where everything fits: the size is then merely too large */
    uint64_t value;
    size_t page_size;
};

static struct fault find_fault(const struct step *step)
{
    const struct call *call = &step->call;
    const struct facts *facts = &step->facts;
    const size_t size = step->outcome.sent_size;
    const size_t page = misfit_page(call, facts, size);
    const bool counts_cpu_pages =
        step_driver(step)->is_known && misfit_counts_cpu_pages(step_driver(step), call, facts);
    if (size > LARGEST_SIZE_TO_ASK)
        return (struct fault){CAUSE_size_negative, 0, 0};
    if (counts_cpu_pages && !is_multiple(size, CPU_PAGE))
        return (struct fault){CAUSE_size_refused, 0, CPU_PAGE};
    if (page == 0)
        return (struct fault){CAUSE_page_unknown, 0, 0};
    if (size == 0 || !is_multiple(size, page))
        return (struct fault){CAUSE_size_refused, call->size, page};
    if (call_has_address(call->id, false) && !is_multiple(call->address, page))
        return (struct fault){CAUSE_address_refused, call->address, page};
    if (facts->offset_page && !is_multiple(call->offset, facts->offset_page))
        return (struct fault){CAUSE_offset_refused, call->offset, facts->offset_page};
    return (struct fault){CAUSE_NONE, 0, 0};
}

/* Four rules are about a refusal. They differ only in what is to blame. */
COLD static void check_refusal(struct review *review)
{
    const struct fault fault = find_fault(review->step);
    if (fault.cause == CAUSE_NONE || unmap_finds_nothing(review->step))
        return;
    struct finding *finding =
        review_add_misfit(review, RULE_UNALIGNED_SIZE, fault.cause, fault.value, fault.page_size);
    if (fault.cause == CAUSE_address_refused)
        finding->legal_address = round_up(fault.value, fault.page_size);
    if (fault.cause == CAUSE_offset_refused)
        finding->legal_offset = round_up(fault.value, fault.page_size);
    if (finding->query_seq)
        finding->rule = finding->query_size == 1 ? RULE_ONE_BYTE_QUERY : RULE_WRONG_SIZE_QUERY;
    else if (fault.cause == CAUSE_address_refused || fault.cause == CAUSE_offset_refused)
        finding->rule = RULE_UNALIGNED_ADDRESS;
    advise(review, finding);
}

static void check_one_byte_risk(struct review *review)
{
    const struct facts *facts = &review->step->facts;
    struct history *history = review->history;
    const size_t page = facts->of_size.page;
    const bool fits_large_page = !facts->on_host && page > facts->of_device.pages.small &&
                                 is_multiple(review->step->call.size, page);
    if (history->told_of_risk || review->fix != FIX_OFF || !fits_large_page)
        return;
    const struct past_query query = queries_last_one_byte(&history->queries);
    if (!query.seq)
        return;

    history->told_of_risk = true;
    struct finding *finding =
        review_add_misfit(review, RULE_ONE_BYTE_RISK, CAUSE_size_happens_to_fit, 0, page);
    review_blame(finding, &query);
    finding->remedy.advice = ADVICE_nothing_failed;
}

COLD static void add_fix_refused(struct review *review)
{
    static const enum cause causes[OBJECTION_COUNT] = {
        [OBJECTION_UNTRACKED] = CAUSE_growth_untracked,
        [OBJECTION_GROWTH_MEETS_MAP] = CAUSE_growth_meets_map,
        [OBJECTION_GROWTH_PASSES_RESERVATION] = CAUSE_growth_past_reservation,
        [OBJECTION_GROWTH_PASSES_OBJECT] = CAUSE_growth_past_physical,
        [OBJECTION_MEETS_PADDING] = CAUSE_touches_padding,
        [OBJECTION_PADDING_IS_BOUND] = CAUSE_padding_is_bound,
        [OBJECTION_MEETS_REST] = CAUSE_meets_rest,
        [OBJECTION_REST_MEETS_MAP] = CAUSE_rest_meets_map,
        [OBJECTION_REST_PASSES_RESERVATION] = CAUSE_rest_past_reservation};
    const struct step *step = review->step;
    const struct pages *pages = &step->facts.of_device.pages;
    struct finding *finding = review_add_conflict(review, RULE_FIX_REFUSED,
                                                  causes[step->outcome.objection], &step->obstacle);
    if (!(review->fix & FIX_QUERY)) {
        struct past_query query = queries_last_one_byte(&review->history->queries);
        query.asked_size = 0;
        review_blame(finding, &query);
    }
    finding->page_size = step->facts.of_size.page;
    finding->legal_size = step->facts.of_size.legal_size;
    finding->granularity = pages->is_steady ? pages->large : 0;
    advise(review, finding);
}

void check_sizes(struct review *review)
{
    const struct step *step = review->step;
    if (step->call.id == CALL_CREATE && step_passed(step))
        check_one_byte_risk(review);
    else if (step->outcome.objection)
        add_fix_refused(review);
    else if (outcome_is_refusal(&step->outcome) && call_is(step->call.id, SIZED_CALLS))
        check_refusal(review);
}
