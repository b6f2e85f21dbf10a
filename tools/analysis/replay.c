#include "analysis/replay.h"

#include "analysis/findings.h"
#include "analysis/pairs.h"
#include "analysis/pictures.h"

static struct call call_from(const struct process *process, const struct record *record)
{
    const char *version = record->field[FIELD_driver_version];
    const uint64_t size = NUMBER(size);
    const struct maker *maker = interval_at(&process->makers, NUMBER(site));
    return (struct call){
        .id = (enum call_id)json_choose(record->field[FIELD_call], call_names, CALL_COUNT),
        .seq = NUMBER(seq),
        .device = (ze_device_handle_t)NUMBER(device),
        .physical = (ze_physical_mem_handle_t)NUMBER(physical),
        .address = NUMBER(address),
        .size = size,
        .offset = NUMBER(offset),
        .access = (ze_memory_access_attribute_t)json_choose(record->field[FIELD_access],
                                                            access_names, ACCESS_COUNT),
        .driver_version = version ? json_to_driver_version(version) : process->driver_version,
        .host_memory = json_is_true(record->field[FIELD_host_memory]),
        .in_async_malloc = record->field[FIELD_asked_size] != NULL,
        .asked_size = NUMBER(asked_size),
        .after_teardown = json_is_true(record->field[FIELD_after_teardown]),
        .page_size = NUMBER(page_size),
        .legal_page = NUMBER(page_size),
        .legal_size = round_up(size, NUMBER(page_size)),
        .plan = {.sent_size = NUMBER(sent_size) ? NUMBER(sent_size) : size,
                 .withheld = json_is_true(record->field[FIELD_withheld]),
                 .by_pieces = record->field[FIELD_pieces] != NULL},
        .has_looked = record->field[FIELD_seen_size] != NULL,
        .seen_size = NUMBER(seen_size),
        .maker = maker && maker->stack.count ? &maker->stack : NULL,
        .created_bytes = NUMBER(created_bytes),
        .origin_seq = NUMBER(origin_seq)};
}

static void count_fix(struct usage *usage, const struct call *call, uint64_t added_bytes)
{
    usage->rewritten_calls += call_is_rewritten(call) || call->created_bytes;
    if (!call_succeeded(call))
        return;
    if (call_is(call->id, ON(QUERY) | ON(RESERVE)))
        usage->added_reserved += added_bytes;
    if (call_takes_memory(call))
        usage->added_physical += added_bytes;
    if (call->id == CALL_QUERY && call_is_rewritten(call) && !call->in_async_malloc)
        usage->rounded_page = call->page_size;
    usage->rounded_by_caller +=
        call->id == CALL_CREATE && usage->rounded_page && !call->host_memory;
}

static bool is_about_a_refusal(enum rule_id rule)
{
    return rule == RULE_ONE_BYTE_QUERY || rule == RULE_WRONG_SIZE_QUERY ||
           rule == RULE_UNALIGNED_SIZE || rule == RULE_UNALIGNED_ADDRESS;
}

void replay_call(struct process *process, const struct record *record)
{
    struct step step;
    struct call *call = &step.call;
    *call = call_from(process, record);
    if (call->id == CALL_COUNT) /* of a later release */
        return;
    step.pieces = (struct pieces){0};
    core_before(&process->core, &step);
    call->result = json_to_result(record->field[FIELD_result]);
    core_after(&step);
    for (size_t i = 0; i < step.finding_count; i++)
        if (is_about_a_refusal(step.findings[i].rule))
            findings_expect(process, &step.findings[i]);

    struct usage *usage = &process_summary(process)->usage;
    usage->held = process->core.ledger.held;
    usage->peak_reserved = max_u64(usage->peak_reserved, usage->held.reserved_bytes);
    usage->peak_physical = max_u64(usage->peak_physical, usage->held.physical_bytes);
    count_fix(usage, call, NUMBER(added_bytes));
    if (call_is(call->id, ON(QUERY) | MAKING_CALLS))
        pairs_count(process->report, call, record->field[FIELD_result]);
    pictures_tick(process, NUMBER(time_ns));
}
