/* The rules about sizes and addresses that do not fit their page. */
#include "judge.h"
#include "queries.h"

#include <inttypes.h>
#include <stdatomic.h>

enum fault_kind {
    FAULT_NONE,
    FAULT_SIZE,
    FAULT_ADDRESS,
    FAULT_OFFSET
};

struct fault {
    enum fault_kind kind;
    uint64_t value;   /* what was refused */
    size_t page_size; /* what it had to be a multiple of */
};

static struct fault find_fault(const struct evidence *evidence)
{
    const struct call *call = evidence->call;
    if (!call_is_misaligned(call))
        return (struct fault){FAULT_NONE, 0, 0};

    const size_t size = call->plan.sent_size;
    const size_t page = pages_size_for(evidence->pages, size);
    if (size == 0 || !is_multiple(size, page))
        return (struct fault){FAULT_SIZE, call->size, page};
    if (call_has_address(call) && !is_multiple(call->address, page))
        return (struct fault){FAULT_ADDRESS, call->address, page};
    const size_t offset_page = pages_size_for(evidence->pages, call->offset);
    if (call->offset && !is_multiple(call->offset, offset_page))
        return (struct fault){FAULT_OFFSET, call->offset, offset_page};
    /* Everything fits its page: the size is merely too large, which is no matter of alignment. */
    return (struct fault){FAULT_NONE, 0, 0};
}

static void put_refusal(struct finding *finding, const struct fault *fault)
{
    const struct call *call = finding->call;
    struct text *message = &finding->message;
    text_printf(message, "%s refused %s", call_names[call->id], EXACT_SIZE(call->size));
    if (fault->kind == FAULT_ADDRESS)
        text_printf(message, " at 0x%" PRIxPTR, call->address);
    if (fault->kind == FAULT_OFFSET)
        text_printf(message, " from offset %zu", call->offset);
    text_printf(message, "\nwith %s, which SYCL reports as UR_RESULT_ERROR_INVALID_VALUE.\n",
                RESULT_NAME(call->result));

    if (call->size > LARGEST_SIZE_TO_ASK)
        text_puts(message, "No page size fits it: it looks like a negative number.\n");
    else if (fault->page_size == 0)
        text_puts(message, "The driver could not be asked which page size it wants.\n");
    else if (fault->kind == FAULT_ADDRESS)
        text_printf(message,
                    "This size needs %s pages, and so does its address; 0x%" PRIx64
                    " would pass.\n",
                    SHORT_SIZE(fault->page_size), round_up(fault->value, fault->page_size));
    else if (fault->kind == FAULT_OFFSET)
        text_printf(message, "This offset needs %s pages; %" PRIu64 " would pass.\n",
                    SHORT_SIZE(fault->page_size), round_up(fault->value, fault->page_size));
    else
        text_printf(message, "This size needs %s pages; %zu (%s) would pass.\n",
                    SHORT_SIZE(fault->page_size), call->legal_size, SHORT_SIZE(call->legal_size));
}

static void put_query(struct finding *finding, const struct past_query *query)
{
    finding->query_seq = query->seq;
    finding->query_stack = query->stack;
    text_printf(&finding->message,
                "call %" PRIu64 " asked for the page size of %s and was told %s%s\n  (", query->seq,
                EXACT_SIZE(query->size), SHORT_SIZE(query->answer),
                query->rewritten ? " by the fix" : "");
    stack_describe(&query->stack, &finding->message);
    text_puts(&finding->message, ").\n");
}

static void put_cause(struct finding *finding, const struct past_query *query)
{
    struct text *message = &finding->message;
    if (!query->seq) {
        text_puts(message, "No earlier page-size query explains it; the caller chose it.\n");
        return;
    }
    text_puts(message, "Probable cause: ");
    put_query(finding, query);
    finding->asked_size = query->asked_size;
    if (query->asked_size)
        text_printf(message, "The program asked async_malloc for %s; SYCL did the rounding.\n",
                    EXACT_SIZE(query->asked_size));
}

static enum fix_mode choose_remedy(const struct evidence *evidence, const struct fault *fault,
                                   const struct past_query *query)
{
    const struct call *call = evidence->call;
    const bool query_helps = query->is_one_byte && !(evidence->fix & FIX_QUERY);
    const bool grow_helps = fault->kind == FAULT_SIZE && !(evidence->fix & FIX_GROW) &&
                            call->size && call->legal_size && !call->host_memory &&
                            is_multiple(call->size, call->small_page) &&
                            !evidence->view->physical_on_host &&
                            (call->id != CALL_UNMAP || evidence->view->maps_inside);
    return (query_helps ? FIX_QUERY : FIX_OFF) | (grow_helps ? FIX_GROW : FIX_OFF);
}

static void put_advice(const struct evidence *evidence, struct finding *finding,
                       const struct fault *fault, const struct past_query *query)
{
    struct text *message = &finding->message;
    const size_t step = queries_first_step(evidence->pages);
    const size_t final_page = pages_size_for(evidence->pages, finding->call->legal_size);
    if (step && finding->call->legal_size && final_page > pages_size_for(evidence->pages, step)) {
        text_printf(message,
                    "No ZEALIGN_FIX mode can help: a map of %s needs an address aligned to %s, "
                    "which\na reservation does not promise. Use another size, or map it in "
                    "smaller pieces.\n",
                    SHORT_SIZE(finding->call->legal_size), SHORT_SIZE(final_page));
        return;
    }

    finding->remedy = choose_remedy(evidence, fault, query);
    if (finding->remedy != FIX_OFF)
        text_printf(message, "Run with ZEALIGN_FIX=%s, or ",
                    setting_choice_name(SETTING_FIX, (int)(finding->remedy | evidence->fix)));
    else
        text_puts(message, "No ZEALIGN_FIX mode can help: ");

    if (query->asked_size)
        text_puts(message, "upgrade the SYCL runtime (2025.3.2 asks about the real size).\n");
    else if (fault->value == 0 || finding->call->size > LARGEST_SIZE_TO_ASK)
        text_puts(message, "find out why the caller asks for such a size.\n");
    else if (fault->kind == FAULT_SIZE && step && fault->value >= step)
        text_printf(message, "round sizes of %s and more to %s.\n", SHORT_SIZE(step),
                    SHORT_SIZE(fault->page_size));
    else
        text_printf(message, "round the %s to the page size that the driver gives for this size.\n",
                    fault->kind == FAULT_SIZE      ? "size"
                    : fault->kind == FAULT_ADDRESS ? "address"
                                                   : "offset");
}

bool check_refused_size(const struct evidence *evidence, struct finding *finding)
{
    const struct call *call = evidence->call;
    const struct fault fault = find_fault(evidence);
    if (fault.kind == FAULT_NONE || call->plan.refusal != REFUSAL_NONE)
        return false;
    /* SYCL's graph pool tidies up after a refusal by unmapping what it never mapped. */
    const struct ledger_view *view = evidence->view;
    if (call->id == CALL_UNMAP && view->complete && view->reservation.seq && !view->overlapped.seq)
        return false;

    struct past_query query = {0};
    if (call->size)
        query = queries_blame(call->device, fault.value, fault.page_size, call->size);
    if (query.seq)
        finding->rule = query.is_one_byte ? RULE_ONE_BYTE_QUERY : RULE_WRONG_SIZE_QUERY;
    else
        finding->rule = fault.kind == FAULT_SIZE ? RULE_UNALIGNED_SIZE : RULE_UNALIGNED_ADDRESS;
    finding->has_sizes = true;
    finding->page_size = fault.page_size;
    put_refusal(finding, &fault);
    put_cause(finding, &query);
    put_advice(evidence, finding, &fault, &query);
    return true;
}

bool check_one_byte_risk(const struct evidence *evidence, struct finding *finding)
{
    static atomic_bool told;
    const struct call *call = evidence->call;
    if (told || evidence->fix != FIX_OFF || !call_succeeded(call) || call->host_memory ||
        call->page_size <= pages_size_for(evidence->pages, 1))
        return false;
    const struct past_query query = queries_last_one_byte(call->device);
    if (!query.seq || atomic_exchange(&told, true))
        return false;

    finding->rule = RULE_ONE_BYTE_RISK;
    finding->has_sizes = true;
    finding->page_size = call->page_size;
    finding->remedy = FIX_AUTO;
    text_printf(&finding->message, "%s took %s, which needs %s pages and fits them.\nBut ",
                call_names[call->id], EXACT_SIZE(call->size), SHORT_SIZE(call->page_size));
    put_query(finding, &query);
    text_printf(&finding->message,
                "Nothing has failed. A large size rounded only to that answer, such as %s, would\n"
                "be refused. Round large sizes to %s, or run with ZEALIGN_FIX=auto.\n",
                SHORT_SIZE(call->size + query.answer), SHORT_SIZE(call->page_size));
    return true;
}
