#include "judge.h"

#include <inttypes.h>

#define ON(id) (1U << CALL_##id)

static const struct {
    unsigned calls;
    enum phase phase;
    bool (*check)(const struct evidence *evidence, struct finding *finding);
} checks[] = {
    {ON(MAP), BEFORE_DRIVER, check_mapped_twice},
    {ON(MAP), BEFORE_DRIVER, check_past_the_end},
    {ON(DESTROY), BEFORE_DRIVER, check_destroy_while_mapped},
    {ON(RESERVE) | ON(CREATE) | ON(MAP) | ON(UNMAP), AFTER_DRIVER, check_refused_size},
    {ON(CREATE), AFTER_DRIVER, check_one_byte_risk},
    {ON(MAP), AFTER_DRIVER, check_fix_refused},
    {ON(MAP), AFTER_DRIVER, check_overlap},
    {ON(MAP), AFTER_DRIVER, check_unreserved},
    {ON(FREE), AFTER_DRIVER, check_free_mismatch},
    {ON(FREE), AFTER_DRIVER, check_free_while_mapped},
    {ON(UNMAP), AFTER_DRIVER, check_partial_unmap},
};

static void complete(struct finding *finding)
{
    stack_capture(&finding->stack);
    text_printf(&finding->message, "This is call %" PRIu64 " (", finding->call->seq);
    stack_describe(&finding->stack, &finding->message);
    text_puts(&finding->message, ").");
}

/* Field by field, since clearing both stacks for every check would cost more than the checks. */
static void clear(struct finding *finding, const struct call *call, char *message, size_t room)
{
    message[0] = '\0';
    finding->call = call;
    finding->message = (struct text){.data = message, .capacity = room};
    finding->has_sizes = false;
    finding->remedy = FIX_OFF;
    finding->query_seq = finding->conflict_seq = finding->asked_size = 0;
    finding->query_stack.depth = 0;
}

void judge_call(enum phase phase, const struct evidence *evidence,
                void (*report)(const struct finding *finding))
{
    const unsigned call = 1U << evidence->call->id;
    char message[2048];
    struct finding finding;
    clear(&finding, evidence->call, message, sizeof message);
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        if ((checks[i].calls & call) && checks[i].phase == phase &&
            checks[i].check(evidence, &finding)) {
            complete(&finding);
            report(&finding);
            clear(&finding, evidence->call, message, sizeof message);
        }
    }
}

void finding_put_call(struct finding *finding)
{
    const struct call *call = finding->call;
    text_printf(&finding->message, "%s of %s at 0x%" PRIxPTR, call_names[call->id],
                EXACT_SIZE(call->size), call->address);
}

void finding_put_conflict(struct finding *finding, const char *kind, const struct extent *object)
{
    finding->conflict_seq = object->seq;
    text_printf(&finding->message, "the %s of %s", kind, SHORT_SIZE(object->size));
    if (object->address)
        text_printf(&finding->message, " at 0x%" PRIxPTR, object->address);
    text_printf(&finding->message, " (call %" PRIu64 ")", object->seq);
}
