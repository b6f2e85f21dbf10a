/* The order of the checks, and the severity of what they find. */
#include "common/rules/judge.h"
#include "common/rules/check_driver.h"
#include "common/rules/check_failure.h"
#include "common/rules/check_lifetime.h"
#include "common/rules/check_memory.h"
#include "common/rules/check_size.h"

bool judge_doubts_address(const struct ledger *ledger, const struct step *step)
{
    if (step->call.id != CALL_MAP || step->facts.device)
        return false;
    const struct ledger_entry *object = ledger_physical(ledger, step->call.physical);
    const struct ledger_entry *reserved = ledger_reservation_at(ledger, step_span(step, 1));
    if (!object || !object->extent.on_host || !reserved)
        return false;
    return reserved->reservation.has_hole && !reserved->reservation.is_reissued &&
           !ledger_next_map(ledger, NULL, step_span(step, step->call.size));
}

/* An error needs evidence. The lifetime and driver rules tell of what known releases do with a call
 * that they accept, which an unknown one may have mended. */
static void cap_severity_on_unknown_driver(const struct review *review, struct finding *finding)
{
    const bool is_accepted = !review->has_returned || step_passed(review->step);
    if (step_driver(review->step)->is_known || !is_accepted || finding->severity == SEVERITY_NOTE)
        return;
    finding->severity = SEVERITY_WARNING;
    finding->is_unproven =
        finding->rule != RULE_OUT_OF_MEMORY && finding->rule != RULE_FIX_OUT_OF_MEMORY;
}

/* A refusal throws, and the destructors then give things back in an order that the program never
 * meant. That is no second fault of the same rank. */
static void cap_severity_while_unwinding(const struct review *review, struct finding *finding)
{
    const struct history *history = review->history;
    const bool gives_back = call_is(finding->call, ON(UNMAP) | ON(DESTROY) | ON(FREE));
    if (!gives_back || !history->unwinding.seq || history->unwinding.thread != review->thread)
        return;
    finding->follows_seq = history->unwinding.seq;
    if (finding->severity == SEVERITY_ERROR)
        finding->severity = SEVERITY_WARNING;
}

COLD static void set_severities(struct review *review, size_t first)
{
    for (size_t i = first; i < review->count; i++) {
        struct finding *finding = &review->findings[i];
        finding->severity = rules[finding->rule].severity;
        cap_severity_on_unknown_driver(review, finding);
        cap_severity_while_unwinding(review, finding);
        const bool is_about_page = finding->remedy.advice != ADVICE_NONE;
        if (finding->severity == SEVERITY_ERROR && is_about_page &&
            call_is(finding->call, MAKING_CALLS) && !step_passed(review->step)) {
            review->history->unwinding.seq = finding->seq;
            review->history->unwinding.thread = review->thread;
        }
    }
}

void judge_before(struct review *review)
{
    check_lifetimes_before(review);
    check_driver_before(review);
    check_memory_before(review);
    if (review->count)
        set_severities(review, 0);
}

bool judge_wants_stack(const struct review *review)
{
    return review->step->call.id == CALL_QUERY && review->step->outcome.answer &&
           queries_want_stack(&review->history->queries, review->step);
}

static void remember(const struct review *review)
{
    const struct step *step = review->step;
    struct history *history = review->history;
    if (step->call.id == CALL_QUERY && step->outcome.answer) {
        queries_remember(&history->queries, step, review->stack);
        history->raised_an_answer |= step_is_resized(step) && !step->call.in_async_malloc;
        history->added_to_async_mallocs += step->outcome.added_bytes;
    } else if (call_is(step->call.id, MAKING_CALLS)) {
        history->was_refused |= !step_passed(step);
        if (step_passed(step) && history->unwinding.thread == review->thread)
            history->unwinding.seq = 0;
    }
}

void judge_after(struct review *review)
{
    const size_t earlier = review->count;
    review->has_returned = true;
    if (review->step->outcome.after_teardown)
        return;
    remember(review);
    check_sizes(review);
    check_lifetimes_after(review);
    check_driver_after(review);
    check_memory_after(review);
    if (!step_passed(review->step) && review->count == 0)
        check_failure(review);
    if (review->count > earlier)
        set_severities(review, earlier);
}
