/* The rules about sizes and addresses that do not fit their page. */
#include "common/core/advice.h"
#include "common/core/checks.h"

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
    else if (call_counts_cpu_pages(call, call->driver) && call->driver->from_build &&
             size % CPU_PAGE)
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

/* The four rules about a refusal differ only in what is to blame. */
static bool check_refusal(enum rule_id rule, const struct step *step, struct finding *finding)
{
    const struct call *call = &step->call;
    struct fault fault;
    if (!call_is_misaligned(call) || call->plan.refusal != REFUSAL_NONE ||
        view_unmaps_nothing(&step->view, call) || !find_fault(call, &fault))
        return false;

    const bool is_place =
        fault.cause == CAUSE_address_refused || fault.cause == CAUSE_offset_refused;
    finding_misfit(finding, fault.cause, step, fault.value, fault.page_size);
    if (rule != (finding->query_size == 1 ? RULE_ONE_BYTE_QUERY
                 : finding->query_seq     ? RULE_WRONG_SIZE_QUERY
                 : is_place               ? RULE_UNALIGNED_ADDRESS
                                          : RULE_UNALIGNED_SIZE))
        return false;
    if (fault.cause == CAUSE_address_refused)
        finding->legal_address = round_up(fault.value, fault.page_size);
    if (fault.cause == CAUSE_offset_refused)
        finding->legal_offset = round_up(fault.value, fault.page_size);
    finding->remedy = advise(step, finding);
    return true;
}

bool check_one_byte_query(const struct step *step, struct finding *finding)
{
    return check_refusal(RULE_ONE_BYTE_QUERY, step, finding);
}

bool check_wrong_size_query(const struct step *step, struct finding *finding)
{
    return check_refusal(RULE_WRONG_SIZE_QUERY, step, finding);
}

bool check_unaligned_size(const struct step *step, struct finding *finding)
{
    return check_refusal(RULE_UNALIGNED_SIZE, step, finding);
}

bool check_unaligned_address(const struct step *step, struct finding *finding)
{
    return check_refusal(RULE_UNALIGNED_ADDRESS, step, finding);
}

bool check_one_byte_risk(const struct step *step, struct finding *finding)
{
    const struct call *call = &step->call;
    if (step->core->told_of_risk || step->core->fix != FIX_OFF || call->host_memory ||
        call->page_size <= call->pages.small || !is_multiple(call->size, call->page_size))
        return false;
    const struct past_query query = queries_last_one_byte(&step->core->queries);
    if (!query.seq)
        return false;

    step->core->told_of_risk = true;
    finding_misfit(finding, CAUSE_size_happens_to_fit, step, 0, call->page_size);
    finding_blame(finding, &query);
    finding->remedy.advice = ADVICE_nothing_failed;
    return true;
}

bool check_fix_refused(const struct step *step, struct finding *finding)
{
    const struct call *call = &step->call;
    const struct view *view = &step->view;
    if (call->plan.refusal == REFUSAL_NONE || !(call->plan.withheld || call_is_misaligned(call)))
        return false;

    if (call->plan.refusal == REFUSAL_TOUCHES_PADDING)
        finding_conflict(finding, CAUSE_touches_padding, step, &view->other);
    else if (call->plan.refusal == REFUSAL_PADDING_IS_MAPPED)
        finding_conflict(finding, CAUSE_growth_meets_map, step,
                         view->other_is == OTHER_IN_THE_WAY ? &view->other : &view->overlapped);
    else if (call->plan.refusal == REFUSAL_PAST_RESERVATION)
        finding_conflict(finding, CAUSE_growth_past_reservation, step, &view->reservation);
    else if (call->plan.refusal == REFUSAL_PAST_PHYSICAL)
        finding_conflict(finding, CAUSE_growth_past_physical, step, &view->physical);
    else
        finding_begin(finding, CAUSE_growth_untracked, step);

    if (!(step->core->fix & FIX_QUERY)) {
        struct past_query query = queries_last_one_byte(&step->core->queries);
        query.asked_size = 0;
        finding_blame(finding, &query);
    }
    finding->page_size = call->page_size;
    finding->legal_size = call->legal_size;
    finding->granularity = call->pages.is_steady ? call->pages.large : 0;
    finding->remedy = advise(step, finding);
    return true;
}
