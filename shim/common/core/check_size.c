/* The rules about sizes and addresses that do not fit their page. */
#include "common/core/parts.h"

/* Which argument does not fit which page. */
struct fault {
    enum cause cause;
    uint64_t value;
    size_t page_size;
};

/* False where everything fits: the size is then merely too large. */
static bool find_fault(const struct call *call, struct fault *fault)
{
    const size_t size = call->plan.sent_size;
    const size_t page = call_sent_page(call);
    if (size > LARGEST_SIZE_TO_ASK)
        *fault = (struct fault){CAUSE_size_negative, 0, 0};
    else if (call_counts_cpu_pages(call, call->driver) && call->driver->is_known && size % CPU_PAGE)
        *fault = (struct fault){CAUSE_size_refused, 0, CPU_PAGE};
    else if (page == 0)
        *fault = (struct fault){CAUSE_page_unknown, 0, 0};
    else if (size == 0 || !is_multiple(size, page))
        *fault = (struct fault){CAUSE_size_refused, call->size, page};
    else if (call_has_address(call) && !is_multiple(call->address, page))
        *fault = (struct fault){CAUSE_address_refused, call->address, page};
    else if (call->offset_page && !is_multiple(call->offset, call->offset_page))
        *fault = (struct fault){CAUSE_offset_refused, call->offset, call->offset_page};
    else
        return false;
    return true;
}

/* Four rules are about a refusal. They differ only in what is to blame. */
COLD static void check_refusal(struct step *step)
{
    struct fault fault;
    if (view_unmaps_nothing(&step->view, &step->call) || !find_fault(&step->call, &fault))
        return;
    struct finding *finding =
        finding_add_misfit(step, RULE_UNALIGNED_SIZE, fault.cause, fault.value, fault.page_size);
    if (fault.cause == CAUSE_address_refused)
        finding->legal_address = round_up(fault.value, fault.page_size);
    if (fault.cause == CAUSE_offset_refused)
        finding->legal_offset = round_up(fault.value, fault.page_size);
    if (finding->query_seq)
        finding->rule = finding->query_size == 1 ? RULE_ONE_BYTE_QUERY : RULE_WRONG_SIZE_QUERY;
    else if (fault.cause == CAUSE_address_refused || fault.cause == CAUSE_offset_refused)
        finding->rule = RULE_UNALIGNED_ADDRESS;
    finding->remedy = advise(step, finding);
}

static void check_one_byte_risk(struct step *step)
{
    const struct call *call = &step->call;
    if (step->core->told_of_risk || step->core->fix != FIX_OFF || call->host_memory ||
        call->page_size <= call->pages.small || !is_multiple(call->size, call->page_size))
        return;
    const struct past_query query = queries_last_one_byte(&step->core->queries);
    if (!query.seq)
        return;

    step->core->told_of_risk = true;
    struct finding *finding =
        finding_add_misfit(step, RULE_ONE_BYTE_RISK, CAUSE_size_happens_to_fit, 0, call->page_size);
    finding_blame(finding, &query);
    finding->remedy.advice = ADVICE_nothing_failed;
}

COLD static void add_fix_refused(struct step *step)
{
    const struct call *call = &step->call;
    struct finding *finding =
        finding_add_conflict(step, RULE_FIX_REFUSED, call->plan.objection, &step->view.obstacle);
    if (!(step->core->fix & FIX_QUERY)) {
        struct past_query query = queries_last_one_byte(&step->core->queries);
        query.asked_size = 0;
        finding_blame(finding, &query);
    }
    finding->page_size = call->page_size;
    finding->legal_size = call->legal_size;
    finding->granularity = call->pages.is_steady ? call->pages.large : 0;
    finding->remedy = advise(step, finding);
}

void check_sizes_after(struct step *step)
{
    const struct call *call = &step->call;
    if (call->id == CALL_CREATE && call_succeeded(call))
        check_one_byte_risk(step);
    else if (call->plan.objection && (call->plan.withheld || call_is_misaligned(call)))
        add_fix_refused(step);
    else if (call_is_misaligned(call) && call_is(call->id, SIZED_CALLS))
        check_refusal(step);
}
