#include "analysis/replay.h"

#include "analysis/findings.h"
#include "analysis/logged_process.h"
#include "analysis/pictures.h"
#include "analysis/report.h"
#include "base/map.h"
#include "log/json_in.h"

#include <unistd.h>

static struct call call_from(const struct process *process, const struct record *record)
{
    const char *version = VALUE(driver_version);
    const uint64_t size = NUMBER(size);
    const struct maker *maker = map_find(&process->makers, NUMBER_KEY(NUMBER(site)));
    return (struct call){.id = (enum call_id)json_choose(VALUE(call), call_names, CALL_COUNT),
                         .seq = NUMBER(seq),
                         .device = (ze_device_handle_t)NUMBER(device),
                         .physical = (ze_physical_mem_handle_t)NUMBER(physical),
                         .address = NUMBER(address),
                         .size = size,
                         .offset = NUMBER(offset),
                         .access = (ze_memory_access_attribute_t)json_choose(
                             VALUE(access), access_names, ACCESS_COUNT),
                         .driver_version = version ? driver_version_from(json_to_string(version))
                                                   : process->driver_version,
                         .host_memory = json_is_true(VALUE(host_memory)),
                         .in_async_malloc = VALUE(asked_size) != NULL,
                         .asked_size = NUMBER(asked_size),
                         .after_teardown = json_is_true(VALUE(after_teardown)),
                         .page_size = NUMBER(page_size),
                         .result = json_to_result(VALUE(result)),
                         .plan = {.sent_size = NUMBER(sent_size) ? NUMBER(sent_size) : size,
                                  .withheld = json_is_true(VALUE(withheld)),
                                  .by_pieces = VALUE(pieces) != NULL},
                         .has_looked = VALUE(seen_size) != NULL,
                         .seen_size = NUMBER(seen_size),
                         .maker = maker && maker->stack.count ? &maker->stack : NULL,
                         .created_bytes = NUMBER(created_bytes),
                         .origin_seq = NUMBER(origin_seq)};
}

static void count_fix(struct usage *usage, const struct call *call, uint64_t added_bytes)
{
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

/* A record that shows a refusal, and a size or an address that does not fit its page, is evidence
 * by itself, should its finding turn out to be missing. */
static void note_refusal(struct process *process, const struct step *step)
{
    const struct call *call = &step->call;
    const bool by_size = !is_multiple(call->size, call->page_size);
    if (!call_is_misaligned(call) || !call->page_size ||
        (!by_size && is_multiple(call->address, call->page_size)) ||
        !(call_is(call->id, MAKING_CALLS) || (call->id == CALL_UNMAP && step->view.maps_inside)))
        return;
    struct finding finding = {.rule = by_size ? RULE_UNALIGNED_SIZE : RULE_UNALIGNED_ADDRESS,
                              .cause = by_size ? CAUSE_size_refused : CAUSE_address_refused,
                              .call = call->id,
                              .has_result = true,
                              .result = call->result,
                              .seq = call->seq,
                              .size = call->size,
                              .address = call->address,
                              .page_size = call->page_size,
                              .legal_size = round_up(call->size, call->page_size),
                              .legal_address =
                                  by_size ? 0 : round_up(call->address, call->page_size)};
    if (process->one_byte.answer < call->page_size &&
        is_multiple(by_size ? call->size : call->address, process->one_byte.answer)) {
        finding.rule = RULE_ONE_BYTE_QUERY;
        finding.query_seq = process->one_byte.seq;
        finding.query_size = 1;
        finding.query_answer = process->one_byte.answer;
    }
    findings_expect(process, &finding);
}

/* `result` is the record's value, which may be a name of a later release. */
static void count_pair(struct report *report, const struct call *call, const char *result)
{
    const bool succeeded = call_succeeded(call);
    const uint64_t parts[] = {call->id, call->size, call->page_size, call->plan.sent_size,
                              call->result};
    const struct key key = {parts, sizeof parts};

    /* Failures are let in past the limit, up to twice it: they are what the table is for. */
    struct pair *pair = map_find(&report->pair_map, key);
    if (!pair && report->pair_map.count >= (size_t)MOST_PAIRS * (succeeded ? 1 : 2)) {
        report->calls_past_pairs++;
        return;
    }
    if (!pair) {
        pair = map_find_or_add(&report->pair_map, key, sizeof *pair, NULL);
        *pair = (struct pair){call->id,
                              call->size,
                              call->page_size,
                              call->plan.sent_size,
                              report_intern_json(report, result),
                              succeeded,
                              0};
    }
    pair->count++;
}

void replay_call(struct process *process, const struct record *record)
{
    struct step step;
    struct call *call = &step.call;
    *call = call_from(process, record);
    if (call->id == CALL_COUNT) /* of a later release */
        return;
    step.pieces = (struct pieces){0};
    core_replay(&process->core, &step);
    if (call->id == CALL_QUERY && call->size == 1)
        process->one_byte = (struct past_query){.seq = call->seq, .answer = call->page_size};
    note_refusal(process, &step);

    struct usage *usage = &process_summary(process)->usage;
    usage->held = process->core.ledger.held;
    count_fix(usage, call, NUMBER(added_bytes));
    if (call_is(call->id, ON(QUERY) | MAKING_CALLS))
        count_pair(process->report, call, VALUE(result));
    pictures_tick(process, NUMBER(time_ns));
}
