#include "common/core/core.h"

#include "common/core/checks.h"
#include "common/core/fix.h"
#include "common/core/settle.h"

static inline void run_check(struct step *step, enum rule_id rule, check_function *check)
{
    struct finding *finding = &step->findings[step->finding_count];
    if (step->finding_count < MOST_FINDINGS && check(step, finding)) {
        finding->rule = rule;
        step->finding_count++;
    }
}

/* Spelt out for each rule, so that the compiler drops the rules of other moments. */
__attribute__((always_inline)) static inline void run_checks(struct step *step, uint64_t moment)
{
#define X(id, name, severity, check, moments, summary)                                             \
    if (moment & (moments))                                                                        \
        run_check(step, RULE_##id, check);
    RULES(X)
#undef X
}

/* Memory for a new object is taken first, so that nothing is grown and then forgotten. */
static void plan(struct step *step)
{
    struct ledger *ledger = &step->core->ledger;
    struct call *call = &step->call;
    if (!step->entry && call_is(call->id, MAKING_CALLS))
        step->entry = ledger_allocate(ledger);
    view_take(&step->view, ledger, call);
    fix_plan(step->core->fix, call, &step->view);
    settle_claim(ledger, call, &step->entry);
}

void core_before(struct core *core, struct step *step)
{
    struct call *call = &step->call;
    step->core = core;
    step->entry = NULL;
    step->has_returned = false;
    step->finding_count = 0;
    call->driver = driver_for(call->driver_version);
    call->host_memory &= call->driver->has_host_memory;
    plan(step);
    step->wants_stack = call->id == CALL_QUERY && queries_want_stack(&core->queries, call);

    if (call->id == CALL_FREE && !call->origin_seq)
        call->origin_seq = step->view.reservation.seq;
    if (call->id == CALL_DESTROY && !call->origin_seq)
        call->origin_seq = step->view.physical.seq;
    run_checks(step, BEFORE(CALL_BIT(call->id)));
}

bool core_retry(struct step *step)
{
    struct call *call = &step->call;
    if (call->id == CALL_MAP)
        settle_drop_map(&step->core->ledger, call_span(call, 1), call->seq);
    call->plan.is_retry = true;
    plan(step);
    return call_is_rewritten(call) || call->plan.withheld;
}

void core_after(struct step *step)
{
    struct core *core = step->core;
    struct call *call = &step->call;
    const unsigned bit = CALL_BIT(call->id);
    step->has_returned = true;
    settle_call(&core->ledger, call, &step->view, step->entry);
    if (call_succeeded(call)) {
        call->added_bytes = fix_added_bytes(call);
        if (call->id == CALL_QUERY && call->page_size) {
            queries_remember(&core->queries, call);
            core->raised_an_answer |= call_is_rewritten(call) && !call->in_async_malloc;
            core->added_to_async_mallocs += call->added_bytes;
        }
        run_checks(step, PASSED(bit));
    } else if (!call->after_teardown) {
        call->origin_seq = 0;
        core->was_refused |= call_is(call->id, MAKING_CALLS);
        run_checks(step, FAILED(bit));
        if (step->finding_count == 0)
            run_checks(step, UNEXPLAINED(bit));
    }
}

bool core_find_leak(struct core *core, struct finding *finding)
{
    struct step step;
    step.core = core;
    return check_leak(&step, finding);
}

void core_clear(struct core *core)
{
    ledger_clear(&core->ledger);
    queries_clear(&core->queries);
}
