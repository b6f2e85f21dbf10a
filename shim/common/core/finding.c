/* Makes findings from the facts of a call. */
#include "common/core/parts.h"

#define DESCRIBE(name, kind) {FIELD_##name, NUMBER_##kind},
const struct finding_number finding_numbers[FINDING_NUMBER_COUNT] = {FINDING_NUMBERS(DESCRIBE)};

struct finding *finding_add(struct step *step, enum rule_id rule, enum cause cause)
{
    const struct call *call = &step->call;
    step->finding_count += step->finding_count < MOST_FINDINGS;
    struct finding *finding = &step->findings[step->finding_count - 1];
    *finding = (struct finding){
        .rule = rule,
        .cause = cause,
        .call = call->id,
        .has_result = step->has_returned,
        .result = call->result,
        .seq = call->seq,
        .size = call->size,
        .offset = call->offset,
        .device = (uintptr_t)call->device,
        .address = call->address,
        .physical = (uintptr_t)call->physical,
        .driver_build = call->driver->is_known ? driver_build(call->driver_version) : 0};
    return finding;
}

struct finding *finding_add_conflict(struct step *step, enum rule_id rule, enum cause cause,
                                     const struct extent *object)
{
    struct finding *finding = finding_add(step, rule, cause);
    finding->conflict_seq = object->seq;
    finding->conflict_size = object->size;
    finding->conflict_address = object->address;
    return finding;
}

struct finding *finding_add_misfit(struct step *step, enum rule_id rule, enum cause cause,
                                   uint64_t value, size_t page_size)
{
    const struct call *call = &step->call;
    const size_t large = call->pages.is_steady ? call->pages.large : 0;
    struct finding *finding = finding_add(step, rule, cause);
    /* No answer to a query would have placed a map that is a page of its own. */
    if (value && !(large && page_size > large)) {
        const struct past_query query = queries_blame(&step->core->queries, call, value, page_size);
        finding_blame(finding, &query);
    }
    finding->page_size = page_size;
    finding->legal_size =
        page_size == CPU_PAGE ? round_up(max_u64(call->size, 1), CPU_PAGE) : call->legal_size;
    finding->granularity = page_size == large || finding->query_seq ? large : 0;
    return finding;
}

void finding_blame(struct finding *finding, const struct past_query *query)
{
    finding->query_seq = query->seq;
    finding->query_size = query->size;
    finding->query_answer = query->answer;
    finding->query_stack = query->stack;
    finding->asked_size = query->asked_size;
}
