#include "log/upgrade.h"

#include "base/memory.h"
#include "common/base/command_line.h"
#include "common/base/escape.h"
#include "common/base/json_out.h"
#include "common/contract/rules.h"
#include "common/contract/settings.h"
#include "common/finding/finding.h"
#include "log/json_in.h"

#include <stdlib.h>
#include <string.h>

static void set_string(struct upgrade *upgrade, struct record *record, enum field field,
                       const char *string)
{
    struct text json = text_growing();
    escape_json(&json, string);
    free(upgrade->made[field]);
    record->field[field] = upgrade->made[field] = json.data;
}

static void set_number(struct upgrade *upgrade, struct record *record, enum field field,
                       uint64_t number)
{
    free(upgrade->made[field]);
    record->field[field] = upgrade->made[field] = must_format("%" PRIu64, number);
}

/* Before 2.0, `command` was the whole command line, or in a private log the executable. Before 1.2
 * nothing else named the program. */
static void name_program(struct upgrade *upgrade, struct record *record)
{
    SCRATCH_TEXT(program);
    AUTO_FREE char *command = must_copy(json_to_string(VALUE(command)));
    const struct command_names names =
        command_line_read(command, strlen(command), json_to_string(VALUE(executable)));
    command_line_put_names(&program, &names);
    set_string(upgrade, record, FIELD_program, program.data);
    const char *script = program.data + strlen(names.program);
    set_string(upgrade, record, FIELD_script, script + (*script == ' '));
    if (!VALUE(executable))
        set_string(upgrade, record, FIELD_executable, names.program);
}

/* Release 1.0 gave the reason for a remedy only in the message, and no cost. */
static void complete_remedy(struct upgrade *upgrade, struct record *record)
{
    if (!VALUE(remedy) || VALUE(advice))
        return;
    if (json_equals(VALUE(rule), rules[RULE_ONE_BYTE_RISK].name)) {
        set_string(upgrade, record, FIELD_advice, advice_names[ADVICE_nothing_failed]);
        set_string(upgrade, record, FIELD_remedy, fix_mode_name(FIX_OFF));
    } else if (json_equals(VALUE(call), call_names[CALL_CREATE]) &&
               !json_equals(VALUE(remedy), fix_mode_name(FIX_OFF))) {
        set_number(upgrade, record, FIELD_cost_bytes,
                   subtract_to_zero(NUMBER(legal_size), NUMBER(size)));
    }
}

/* In 1.2, fit backed a chunk with several objects: its Create made less than was asked for, and its
 * first Map made the rest. That becomes memory which the Map has added to the chunk's one object.
 */
static void join_pieces(struct record *record)
{
    if (!VALUE(pieces) || !json_equals(VALUE(call), call_names[CALL_MAP]))
        return;
    record->field[FIELD_pieces] = NULL;
    record->field[FIELD_added_bytes] = NULL;
    record->field[FIELD_averted] = VALUE(created_bytes) ? "true" : NULL;
}

uint64_t upgrade_ledger(struct ledger *ledger, const struct step *step, const struct record *record)
{
    struct ledger_entry *object = NUMBER(created_bytes) && step_passed(step)
                                      ? ledger_physical(ledger, step->call.physical)
                                      : NULL;
    return object ? ledger_recharge_physical(ledger, object, NUMBER(created_bytes)) : 0;
}

/* Before 2.0 a card had only a position, whose second number is SYCL's in the first driver alone.
 */
static void number_card(struct upgrade *upgrade, struct record *record)
{
    char *rest;
    const unsigned long driver = strtoul(json_to_string(VALUE(position)), &rest, 10);
    if (*rest != '.')
        return;
    const unsigned long card = strtoul(rest + 1, NULL, 10);
    set_string(upgrade, record, FIELD_card,
               driver ? LABEL("%lu of driver %lu", card, driver) : LABEL("%lu", card));
}

/* Before 2.0 a finding had at most its three largest `sites`, and a memory record only modules. A
 * module becomes a path of one frame. */
static void make_paths(struct upgrade *upgrade, struct record *record)
{
    if (json_first(VALUE(sites))) {
        record->field[FIELD_paths] = VALUE(sites);
        return;
    }
    struct text json = text_growing();
    json_open(&json, NULL, '[');
    for (const char *holder = json_first(VALUE(holders)); holder; holder = json_next(holder)) {
        json_open(&json, NULL, '{');
        json_number(&json, KEY(bytes), json_to_number(json_member(holder, KEY(bytes))));
        json_number(&json, KEY(peak), json_to_number(json_member(holder, KEY(peak))));
        JSON_OBJECTS(
            &json, KEY(stack), i < 1,
            json_string(&json, KEY(module), json_to_string(json_member(holder, KEY(module)))));
        json_close(&json, '}');
    }
    json_close(&json, ']');
    free(upgrade->made[FIELD_paths]);
    record->field[FIELD_paths] = upgrade->made[FIELD_paths] = json.data;
}

static bool has_cause(const struct record *record, enum cause cause)
{
    return json_equals(VALUE(cause), cause_names[cause]);
}

/* Before 2.0 a finding did not say how much was missing, and a card that had room was called full,
 * or said to be in other hands, without evidence. */
static void weigh_shortage(struct upgrade *upgrade, struct record *record)
{
    if (has_cause(record, CAUSE_host_memory_full))
        record->field[FIELD_host_memory] = "true";
    const bool has_passed = has_cause(record, CAUSE_device_overfilled);
    const bool has_failed = has_cause(record, CAUSE_device_memory_full) ||
                            json_equals(VALUE(cause), "device_full_elsewhere");
    if (!has_passed && !has_failed && !has_cause(record, CAUSE_larger_than_device))
        return;
    const enum call_id call = (enum call_id)json_choose(VALUE(call), call_names, CALL_COUNT);
    const bool asks = !has_passed && call_is(call, ON(CREATE) | ALLOC_CALLS);
    const uint64_t wanted = add_saturating(NUMBER(held_physical), asks ? NUMBER(size) : 0);
    const uint64_t missing =
        NUMBER(device_memory) ? subtract_to_zero(wanted, NUMBER(device_memory)) : 0;
    set_number(upgrade, record, FIELD_missing, missing);
    if (has_failed)
        set_string(upgrade, record, FIELD_cause,
                   cause_names[missing ? CAUSE_device_memory_full : CAUSE_device_unexplained]);
}

/* Before 3.0 a model of the driver's rounding and cache gave the cause, and was often wrong. The
 * card's own count is all that was measured. An object whose Map had failed counted as held. */
static void drop_model(struct upgrade *upgrade, struct record *record)
{
    static const char *const modelled[] = {"device_full_by_rounding", "device_full_by_count",
                                           "device_full_by_driver"};
    const bool is_modelled =
        json_choose(VALUE(cause), modelled, COUNT_OF(modelled)) < COUNT_OF(modelled);
    record->field[FIELD_elsewhere] = NULL;
    if (is_modelled)
        set_string(
            upgrade, record, FIELD_cause,
            cause_names[NUMBER(card_used) ? CAUSE_rest_is_uncounted : CAUSE_device_unexplained]);
    if (is_modelled && !NUMBER(card_used))
        record->field[FIELD_missing] = NULL;
    const enum call_id call = (enum call_id)json_choose(VALUE(call), call_names, CALL_COUNT);
    if (has_cause(record, CAUSE_device_unexplained) && call_is(call, ON(MAP) | ON(MAKE_RESIDENT)))
        set_number(upgrade, record, FIELD_held_physical,
                   subtract_to_zero(NUMBER(held_physical), NUMBER(size)));
}

static void complete_account(struct upgrade *upgrade, struct record *record)
{
    number_card(upgrade, record);
    make_paths(upgrade, record);
    weigh_shortage(upgrade, record);
}

/* Release 1.0 numbered its calls and not its records, so only a missing call shows a loss. */
static void follow_calls(struct upgrade *upgrade, enum record_type type,
                         const struct record *record)
{
    if (type == RECORD_start) {
        const char *fix = json_member(VALUE(settings), settings[SETTING_FIX].name);
        upgrade->has_fix = fix && !json_equals(fix, fix_mode_name(FIX_OFF));
        upgrade->omits_calls =
            json_equals(json_member(VALUE(settings), settings[SETTING_RECORD].name),
                        setting_choice_name(SETTING_RECORD, DETAIL_FINDINGS));
        upgrade->calls_before_fork = subtract_to_zero(NUMBER(first_seq), 1);
    } else if (type == RECORD_call) {
        upgrade->has_threads |= upgrade->calls && NUMBER(tid) != upgrade->last_thread;
        upgrade->last_thread = NUMBER(tid);
        upgrade->last_seq = max_u64(upgrade->last_seq, NUMBER(seq));
        upgrade->rewrote_a_call |= VALUE(sent_size) || VALUE(withheld);
        upgrade->calls++;
    } else if (type == RECORD_end) {
        upgrade->has_end = true;
        upgrade->declared_calls = NUMBER(calls);
        upgrade->rewrote_a_call |= NUMBER(rewritten_calls) != 0;
    }
}

void upgrade_record(struct upgrade *upgrade, enum record_type type, struct record *record)
{
    upgrade->is_numbered |= VALUE(record) != NULL;
    if (!upgrade->is_numbered)
        follow_calls(upgrade, type, record);
    if (type == RECORD_start && !VALUE(program))
        name_program(upgrade, record);
    if (type == RECORD_call)
        join_pieces(record);
    if (type == RECORD_finding && json_equals(VALUE(advice), "pieces")) /* 1.2's reason for fit */
        set_string(upgrade, record, FIELD_advice, advice_names[ADVICE_taken_as_it_is]);
    if (type == RECORD_finding)
        complete_remedy(upgrade, record);
    if ((type == RECORD_finding || type == RECORD_memory) && !VALUE(paths))
        complete_account(upgrade, record);
    if (type == RECORD_start)
        upgrade->has_model = !json_member(VALUE(settings), settings[SETTING_WATCH].name);
    if (type == RECORD_finding && upgrade->has_model)
        drop_model(upgrade, record);
    if (type == RECORD_kernel && !VALUE(name)) {
        set_string(upgrade, record, FIELD_name, "unnamed");
        set_string(upgrade, record, FIELD_reason, "this release logged no reason");
    }
    /* In 1.1, only its place just after `start` showed that a skipped kernel had opened the log. */
    if (type == RECORD_kernel && NUMBER(record) == 2)
        record->field[FIELD_before_calls] = "true";
}

struct doubts upgrade_finish(struct upgrade *upgrade)
{
    for (size_t i = 0; i < FIELD_COUNT; i++)
        free(upgrade->made[i]);
    if (upgrade->is_numbered)
        return (struct doubts){0};

    struct doubts doubts = {.may_lack_findings = true};
    const uint64_t made = max_u64(subtract_to_zero(upgrade->last_seq, upgrade->calls_before_fork),
                                  upgrade->declared_calls);
    const uint64_t missing = upgrade->omits_calls ? 0 : subtract_to_zero(made, upgrade->calls);
    /* A missing call may be that of a thread which was still in it when the process died. */
    const bool may_have_died_in_call = upgrade->has_threads && !upgrade->has_end;
    *(may_have_died_in_call ? &doubts.perhaps_lost : &doubts.lost) = missing;
    if (upgrade->has_fix && (upgrade->omits_calls || upgrade->rewrote_a_call))
        doubts.about_the_fix = "a log of release 1.0 does not say what the fix did";
    return doubts;
}
