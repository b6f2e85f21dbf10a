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
#include "log/upgrade.h"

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

static void count_fix(struct usage *usage, const struct step *step)
{
    const struct call *call = &step->call;
    if (!step_passed(step))
        return;
    if (call_is(call->id, ON(QUERY) | ON(RESERVE)))
        usage->added_reserved += step->outcome.added_bytes;
    if (call_is(call->id, ON(QUERY) | ON(CREATE))) /* the others take only more addresses */
        usage->added_physical += step->outcome.added_bytes;
    if (call->id == CALL_QUERY && step_is_resized(step) && !call->in_async_malloc)
        usage->rounded_page = step->outcome.answer;
    usage->rounded_by_caller +=
        call->id == CALL_CREATE && usage->rounded_page && !step->facts.on_host;
}

/* SYCL tidies up after a refusal with an Unmap of nothing, which has no finding. */
static bool has_finding(const struct step *step)
{
    const enum call_id call = step->call.id;
    return outcome_is_refusal(&step->outcome) &&
           (call_is(call, MAKING_CALLS) || (call == CALL_UNMAP && step->view.maps_inside));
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
                        .call_path = stacks_by_number(process, NUMBER(site)),
                        .origin_seq = NUMBER(origin_seq),
                        .outcome = outcome_from(record)};
    const struct call *call = &step.call;
    if (call->id == CALL_COUNT) /* of a later release */
        return;
    settle_begin(&process->ledger, &step);
    settle_end(&process->ledger, &step);
    if (has_finding(&step))
        findings_expect(process, step.seq);

    struct usage *usage = &process_summary(process)->usage;
    usage->added_physical += upgrade_ledger(&process->ledger, &step, record);
    usage->held = process->ledger.held;
    count_fix(usage, &step);
    if (call_is(call->id, ON(QUERY) | MAKING_CALLS))
        count_pair(process->report, &step, VALUE(result));
    pictures_tick(process, NUMBER(time_ns));
}
