#include "analysis/replay.h"

#include "analysis/findings.h"
#include "analysis/logged_process.h"
#include "analysis/pictures.h"
#include "analysis/report.h"
#include "analysis/stacks.h"
#include "base/map.h"
#include "common/driver/releases.h"
#include "common/ledger/settle.h"
#include "log/json_in.h"

#include <unistd.h>

static struct call call_from(const struct record *record)
{
    return (struct call){.id = (enum call_id)json_choose(VALUE(call), call_names, CALL_COUNT),
                         .device = (ze_device_handle_t)NUMBER(device),
                         .physical = (ze_physical_mem_handle_t)NUMBER(physical),
                         .address = NUMBER(address),
                         .size = NUMBER(size),
                         .offset = NUMBER(offset),
                         .access = (ze_memory_access_attribute_t)json_choose(
                             VALUE(access), access_names, ACCESS_COUNT),
                         .in_async_malloc = VALUE(asked_size) != NULL,
                         .asked_size = NUMBER(asked_size)};
}

static struct facts facts_from(const struct process *process, const struct record *record)
{
    const char *given = VALUE(driver_version);
    const uint32_t version =
        given ? driver_version_from(json_to_string(given)) : process->driver_version;
    return (struct facts){.device = (ze_device_handle_t)NUMBER(device),
                          .of_device = {driver_for(version), .driver_version = version},
                          .of_size.page = NUMBER(page_size),
                          .on_host = json_is_true(VALUE(host_memory))};
}

static struct call_outcome outcome_from(const struct record *record)
{
    return (struct call_outcome){.result = json_to_result(VALUE(result)),
                                 .sent_size = NUMBER(sent_size) ? NUMBER(sent_size) : NUMBER(size),
                                 .added_bytes = NUMBER(added_bytes),
                                 .answer = NUMBER(page_size),
                                 .withheld = json_is_true(VALUE(withheld)),
                                 .averted = json_is_true(VALUE(averted)),
                                 .by_maps = VALUE(pieces) != NULL,
                                 .after_teardown = json_is_true(VALUE(after_teardown)),
                                 .has_looked = VALUE(seen_size) != NULL,
                                 .seen_size = NUMBER(seen_size)};
}

/* A Reserve or a Map that has grown takes only more addresses. */
static uint64_t added_memory(const struct step *step)
{
    const bool has_grown = call_is(step->call.id, ON(RESERVE) | ON(MAP)) && step_is_resized(step);
    return step_passed(step) && !has_grown ? step->outcome.added_bytes : 0;
}

static void count_fix(struct usage *usage, const struct step *step)
{
    const struct call *call = &step->call;
    if (!step_passed(step))
        return;
    if (call_is(call->id, ON(QUERY) | ON(RESERVE)))
        usage->added_reserved += step->outcome.added_bytes;
    usage->added_physical += added_memory(step);
    if (call->id == CALL_QUERY && step_is_resized(step) && !call->in_async_malloc)
        usage->rounded_page = step->outcome.answer;
    usage->rounded_by_caller +=
        call->id == CALL_CREATE && usage->rounded_page && !step->facts.on_host;
}

/* A record that shows a refusal, and a size or an address that does not fit its page, is evidence
 * by itself, should its finding turn out to be missing. */
static void note_refusal(struct process *process, const struct step *step)
{
    const struct call *call = &step->call;
    const size_t page = step_page_size(step);
    const bool by_size = !is_multiple(call->size, page);
    const bool misses_page = page && (by_size || !is_multiple(call->address, page));
    const bool does_harm =
        call_is(call->id, MAKING_CALLS) || (call->id == CALL_UNMAP && step->view.maps_inside);
    if (!outcome_is_refusal(&step->outcome) || !misses_page || !does_harm)
        return;
    struct finding finding = {.rule = by_size ? RULE_UNALIGNED_SIZE : RULE_UNALIGNED_ADDRESS,
                              .cause = by_size ? CAUSE_size_refused : CAUSE_address_refused,
                              .call = call->id,
                              .has_result = true,
                              .result = step->outcome.result,
                              .seq = step->seq,
                              .size = call->size,
                              .address = call->address,
                              .page_size = page,
                              .legal_size = round_up(call->size, page),
                              .legal_address = by_size ? 0 : round_up(call->address, page)};
    if (process->one_byte.answer < page &&
        is_multiple(by_size ? call->size : call->address, process->one_byte.answer)) {
        finding.rule = RULE_ONE_BYTE_QUERY;
        finding.query_seq = process->one_byte.seq;
        finding.query_size = 1;
        finding.query_answer = process->one_byte.answer;
    }
    findings_expect(process, &finding);
}

/* `result` is the record's value, which may be a name of a later release. */
static void count_pair(struct report *report, const struct step *step, const char *result)
{
    const struct call *call = &step->call;
    const bool succeeded = step_passed(step);
    const uint64_t parts[] = {call->id, call->size, step_page_size(step), step->outcome.sent_size,
                              step->outcome.result};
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
                              step_page_size(step),
                              step->outcome.sent_size,
                              report_intern_json(report, result),
                              succeeded,
                              0};
    }
    pair->count++;
}

void replay_call(struct process *process, const struct record *record)
{
    struct step step = {.call = call_from(record),
                        .seq = NUMBER(seq),
                        .facts = facts_from(process, record),
                        .maker = stacks_of_site(process, NUMBER(site)),
                        .origin_seq = NUMBER(origin_seq),
                        .outcome = outcome_from(record)};
    const struct call *call = &step.call;
    if (call->id == CALL_COUNT) /* of a later release */
        return;
    settle_begin(&process->ledger, &step);
    settle_end(&process->ledger, &step);
    struct ledger_entry *object = ledger_physical(&process->ledger, call->physical);
    if (object && call->id != CALL_CREATE && added_memory(&step))
        step.outcome.added_bytes =
            ledger_recharge_physical(&process->ledger, object, added_memory(&step));
    if (call->id == CALL_QUERY && call->size == 1)
        process->one_byte = (struct past_query){.seq = step.seq, .answer = step.outcome.answer};
    note_refusal(process, &step);

    struct usage *usage = &process_summary(process)->usage;
    usage->held = process->ledger.held;
    count_fix(usage, &step);
    if (call_is(call->id, ON(QUERY) | MAKING_CALLS))
        count_pair(process->report, &step, VALUE(result));
    pictures_tick(process, NUMBER(time_ns));
}
