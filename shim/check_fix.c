/* The rule that explains why the grow fix stood back. */
#include "judge.h"
#include "queries.h"

static void put_reason(const struct ledger_view *view, struct finding *finding)
{
    const struct call *call = finding->call;
    struct text *message = &finding->message;
    if (call->plan.refusal == REFUSAL_TOUCHES_PADDING) {
        text_printf(message, " was kept from the driver, and\nfails with %s. It meets the %s ",
                    RESULT_NAME(call->result), SHORT_SIZE(extent_padding(&view->padded)));
        text_puts(message, "that the fix added to\n");
        finding_put_conflict(finding, "map", &view->padded);
        text_puts(message, ", and the driver would accept the overlap silently.\n");
        return;
    }

    text_printf(message, " was sent as it is,\nand got %s. It needs %s pages, but %zu (%s)\n",
                RESULT_NAME(call->result), SHORT_SIZE(call->page_size), call->legal_size,
                SHORT_SIZE(call->legal_size));
    if (call->plan.refusal == REFUSAL_PADDING_IS_MAPPED) {
        text_puts(message, "would lie over ");
        finding_put_conflict(finding, "map",
                             view->obstacle.seq ? &view->obstacle : &view->overlapped);
    } else if (call->plan.refusal == REFUSAL_PAST_RESERVATION) {
        text_puts(message, "would pass the end of ");
        finding_put_conflict(finding, "reservation", &view->reservation);
    } else if (call->plan.refusal == REFUSAL_PAST_PHYSICAL) {
        text_puts(message, "would pass the end of ");
        finding_put_conflict(finding, view->physical_on_host ? "host memory" : "physical memory",
                             &view->physical);
    } else {
        text_printf(message, "cannot be shown to be safe: %s",
                    view->complete ? "zealign did not see its reservation or physical memory made"
                                   : "zealign ran out of memory for its ledger");
    }
    text_puts(message, ".\n");
}

bool check_fix_refused(const struct evidence *evidence, struct finding *finding)
{
    const struct call *call = evidence->call;
    if (call->plan.refusal == REFUSAL_NONE || !(call->plan.withheld || call_is_misaligned(call)))
        return false;

    finding->rule = RULE_FIX_REFUSED;
    finding->has_sizes = true;
    finding->page_size = call->page_size;
    finding_put_call(finding);
    put_reason(evidence->view, finding);

    const struct past_query query = queries_last_one_byte(call->device);
    if (query.seq && !(evidence->fix & FIX_QUERY)) {
        finding->remedy = FIX_QUERY;
        finding->query_seq = query.seq;
        finding->query_stack = query.stack;
        text_puts(&finding->message, "This program asks for its page size: run with "
                                     "ZEALIGN_FIX=query, and it will leave room itself.\n");
    } else {
        text_puts(&finding->message,
                  "No ZEALIGN_FIX mode can help: the caller must round each size and address to "
                  "the\npage size that the driver gives for that size.\n");
    }
    return true;
}
