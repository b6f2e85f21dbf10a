/* The log's records, as JSON. */
#include "common/contract/version.h"
#include "output/output.h"

/* The most that one path can take once escaped, with its keys. */
#define PATH_ROOM (6 * (size_t)PATH_MAX + 256)

static uint64_t pid;

static struct text open_record(enum record_type type)
{
    output_lock();
    struct text text = output_scratch();
    json_open(&text, NULL, '{');
    json_word(&text, KEY(type), record_type_names[type]);
    return text;
}

static void finish_record(struct text *text, bool is_start)
{
    json_number(text, KEY(pid), pid);
    json_number(text, KEY(record), log_file_next_number());
    json_number(text, KEY(time_ns), process_time_ns());
    size_t lost_field = 0;
    if (is_start) {
        json_number(text, KEY(lost), 0);
        lost_field = text->length - 1;
        text_printf(text, "%*s", LOST_FIELD_WIDTH - 1, "");
    }
    json_optional_number(text, KEY(lost), log_file_lost());
    text_put(text, "}\n", 2);
    log_file_write(text, lost_field);
    output_unlock();
}

static void close_record(struct text *text)
{
    finish_record(text, false);
}

static void put_choice(struct text *text, enum setting_id id, int value)
{
    json_word(text, settings[id].name, setting_choice_name(id, value));
}

static void put_driver_version(struct text *text, uint32_t version)
{
    json_open(text, KEY(driver_version), '"');
    driver_version_put(text, version);
    json_close(text, '"');
}

static void put_versions(struct text *text, const struct versions *versions)
{
    const zel_version_t *loader = &versions->loader;
    if (loader->major) {
        json_open(text, KEY(loader_version), '"');
        text_printf(text, "%d.%d.%d\"", loader->major, loader->minor, loader->patch);
    }
    json_open(text, KEY(drivers), '[');
    for (size_t i = 0; i < versions->driver_count; i++) {
        json_open(text, NULL, '{');
        json_open(text, KEY(name), '"');
        driver_put_name(text, driver_build(versions->drivers[i]));
        json_close(text, '"');
        put_driver_version(text, versions->drivers[i]);
        json_close(text, '}');
    }
    json_close(text, ']');
}

static void put_settings(struct text *text, const struct start_facts *facts)
{
    if (facts->driver_version)
        put_driver_version(text, facts->driver_version);
    json_open(text, KEY(settings), '{');
    put_choice(text, SETTING_PRINT, (int)facts->print);
    put_choice(text, SETTING_RECORD, (int)facts->record);
    put_choice(text, SETTING_FIX, (int)facts->fix);
    json_string(text, settings[SETTING_LOG].name, facts->log);
    json_close(text, '}');
}

void record_drivers(const struct versions *versions, const struct start_facts *first_call)
{
    struct text text = open_record(RECORD_driver);
    put_versions(&text, versions);
    if (first_call)
        put_settings(&text, first_call);
    close_record(&text);
}

void record_start(const struct start_facts *facts, const struct versions *versions)
{
    static char bytes[PATH_MAX];
    struct text text = open_record(RECORD_start);
    pid = (uint64_t)getpid();
    json_number(&text, KEY(format), LOG_FORMAT);

    struct text value = text_over(bytes, sizeof bytes);
    process_put_host(&value);
    json_string(&text, KEY(host), value.data);
    const long rank = process_rank();
    if (rank >= 0)
        json_number(&text, KEY(rank), (uint64_t)rank);
    text_cut(&value, 0);
    if (!facts->is_private)
        process_put_command(&value);
    json_string(&text, KEY(command), facts->is_private ? process_executable() : value.data);
    json_string(&text, KEY(executable), process_executable());
    json_number(&text, KEY(uid), getuid());
    text_cut(&value, 0);
    process_put_user(&value);
    json_optional_string(&text, KEY(user), value.data);
    text_cut(&value, 0);
    process_put_job(&value);
    json_optional_string(&text, KEY(job), value.data);
    json_number(&text, KEY(first_seq), facts->first_seq);

    if (facts->is_before_calls)
        json_bool(&text, KEY(before_calls), true);
    json_word(&text, KEY(version), ZEALIGN_VERSION);
    put_versions(&text, versions);
    if (facts->sycl_runtime) {
        text_cut(&value, 0);
        process_put_path(&value, facts->sycl_runtime);
        json_string(&text, KEY(sycl_runtime), value.data);
    }

    put_settings(&text, facts);
    finish_record(&text, true);
}

void record_call(const struct call *call, const struct start_facts *facts, uint64_t site)
{
    struct text text = open_record(RECORD_call);
    json_number(&text, KEY(seq), call->seq);
    json_word(&text, KEY(call), call_names[call->id]);
    if (call_has_size(call->id))
        json_number(&text, KEY(size), call->size);
    json_optional_number(&text, KEY(page_size), call->page_size);
    if (call_is_rewritten(call))
        json_number(&text, KEY(sent_size), call->plan.sent_size);
    json_optional_number(&text, KEY(added_bytes), call->added_bytes);
    json_optional_number(&text, KEY(asked_size), call->asked_size);
    json_word(&text, KEY(result), RESULT_NAME(call->result));

    json_hex(&text, KEY(context), (uintptr_t)call->context);
    if (call->device)
        json_hex(&text, KEY(device), (uintptr_t)call->device);
    if (call_has_address(call))
        json_hex(&text, KEY(address), call->address);
    if (call_has_physical(call))
        json_hex(&text, KEY(physical), (uintptr_t)call->physical);
    if (call->hint)
        json_hex(&text, KEY(hint), call->hint);
    if (call->id == CALL_MAP)
        json_number(&text, KEY(offset), call->offset);
    if (call_has_access(call))
        json_word(&text, KEY(access), access_name(call->access));
    if (call->host_memory)
        json_bool(&text, KEY(host_memory), true);
    json_optional_number(&text, KEY(origin_seq), call->origin_seq);
    if (call->plan.by_pieces && call->id != CALL_DESTROY)
        json_number(&text, KEY(pieces), call->pieces);
    json_optional_number(&text, KEY(created_bytes), call->created_bytes);
    if (call->has_looked)
        json_number(&text, KEY(seen_size), call->seen_size);
    if (call->plan.withheld)
        json_bool(&text, KEY(withheld), true);
    if (call->after_teardown)
        json_bool(&text, KEY(after_teardown), true);
    if (call->driver_version != facts->driver_version)
        put_driver_version(&text, call->driver_version);
    json_optional_number(&text, KEY(site), site);
    json_number(&text, KEY(tid), thread_id());
    close_record(&text);
}

static void put_stack(struct text *text, const char *key, const struct frames *stack)
{
    json_open(text, key, '[');
    for (size_t i = 0; i < stack->count && text->capacity - text->length > 2 * PATH_ROOM; i++) {
        const struct frame *frame = &stack->items[i];
        json_open(text, NULL, '{');
        json_optional_string(text, KEY(module), frame->module);
        json_hex(text, KEY(offset), frame->offset);
        json_optional_string(text, KEY(build_id), frame->build_id);
        json_optional_string(text, KEY(function), frame->function);
        json_close(text, '}');
    }
    json_close(text, ']');
}

static void put_holders(struct text *text, const struct holder *holders, size_t count,
                        bool with_peak)
{
    json_open(text, KEY(holders), '[');
    for (size_t i = 0; i < count && holders[i].module; i++) {
        json_open(text, NULL, '{');
        json_string(text, KEY(module), holders[i].module);
        json_number(text, KEY(bytes), holders[i].bytes);
        json_optional_number(text, KEY(peak), with_peak ? holders[i].at_peak : 0);
        json_close(text, '}');
    }
    json_close(text, ']');
}

static void put_account(struct text *text, const struct finding *finding)
{
    if (finding->card_name)
        json_string(text, KEY(name), finding->card_name);
    json_word(text, KEY(position), finding->card_position);
    put_holders(text, finding->holders, COUNT_OF(finding->holders), false);
    json_open(text, KEY(sites), '[');
    for (const struct share *site = finding->sites;
         site < finding->sites + COUNT_OF(finding->sites) && site->bytes; site++) {
        json_open(text, NULL, '{');
        json_number(text, KEY(bytes), site->bytes);
        json_number(text, KEY(count), site->count);
        put_stack(text, KEY(stack), site->frames);
        json_close(text, '}');
    }
    json_close(text, ']');
}

void record_site(uint64_t site, const struct frames *stack)
{
    struct text text = open_record(RECORD_site);
    json_number(&text, KEY(site), site);
    put_stack(&text, KEY(stack), stack);
    close_record(&text);
}

static void put_totals(struct text *text, const struct totals *totals)
{
    json_optional_number(text, KEY(peak_reserved), totals->peak_reserved);
    json_optional_number(text, KEY(peak_physical), totals->peak_physical);
    json_optional_number(text, KEY(peak_added), totals->peak_added);
    json_optional_number(text, KEY(rewritten_calls), totals->rewritten_calls);
}

void record_memory(const struct memory_record *memory)
{
    struct text text = open_record(RECORD_memory);
    json_hex(&text, KEY(device), memory->device);
    json_word(&text, KEY(position), memory->card->position);
    json_string(&text, KEY(name), memory->card->name);
    json_number(&text, KEY(size), memory->card->size);
    json_number(&text, KEY(bytes), memory->bytes);
    json_number(&text, KEY(peak), memory->peak);
    json_optional_number(&text, KEY(borrowed), memory->borrowed);
    json_optional_number(&text, KEY(allocations), memory->allocations);
    put_totals(&text, &memory->totals);
    put_holders(&text, memory->holders, COUNT_OF(memory->holders), true);
    close_record(&text);
}

/* Whether a finding has this number even where it is 0. */
static bool always_has(const struct finding *finding, enum field field)
{
    const struct call call = {.id = finding->call, .result = ZE_RESULT_ERROR_UNKNOWN};
    return (field == FIELD_size && call_has_size(call.id)) ||
           (field == FIELD_address && call_has_address(&call)) ||
           (field == FIELD_physical && call_has_physical(&call));
}

void record_finding(const struct worded_finding *worded, uint64_t site)
{
    const struct finding *finding = worded->finding;
    struct text text = open_record(RECORD_finding);
    json_word(&text, KEY(rule), rules[finding->rule].name);
    json_word(&text, KEY(severity), severity_names[finding->severity]);
    if (finding->is_unproven)
        json_bool(&text, KEY(unproven), true);
    json_word(&text, KEY(cause), cause_names[finding->cause]);
    json_word(&text, KEY(call), call_names[finding->call]);
    if (finding->has_result)
        json_word(&text, KEY(result), RESULT_NAME(finding->result));
    for (size_t i = 0; i < finding_number_count; i++) {
        const struct finding_number *number = &finding_numbers[i];
        const uint64_t value = finding_get(finding, number);
        if (value || always_has(finding, number->field))
            (number->kind == NUMBER_ADDRESS ? json_hex : json_number)(
                &text, field_names[number->field], value);
    }
    if (finding->remedy.advice != ADVICE_NONE) {
        json_word(&text, KEY(remedy), fix_mode_name(finding->remedy.mode));
        json_word(&text, KEY(advice), advice_names[finding->remedy.advice]);
        json_optional_number(&text, KEY(cost_bytes), finding->remedy.least_bytes);
    }
    if (finding->card_position)
        put_account(&text, finding);
    json_optional_string(&text, KEY(test), worded->test);
    json_optional_number(&text, KEY(site), site);
    json_string(&text, KEY(message), worded->message);
    put_stack(&text, KEY(stack), worded->stack);
    if (finding->query_seq)
        put_stack(&text, KEY(query_stack), worded->query_stack);
    close_record(&text);
}

static struct text open_counted(enum record_type type, uint64_t site, uint64_t count)
{
    struct text text = open_record(type);
    json_optional_number(&text, KEY(site), site);
    json_number(&text, KEY(count), count);
    return text;
}

void record_fix(const struct call *call, enum fix_mode mode, uint64_t added_bytes,
                const struct frames *stack, uint64_t site)
{
    struct text text = open_counted(RECORD_fix, site, 1);
    json_word(&text, KEY(mode),
              fix_mode_name(mode == FIX_FIT          ? mode
                            : call->id == CALL_QUERY ? FIX_QUERY
                                                     : FIX_GROW));
    json_word(&text, KEY(call), call_names[call->id]);
    json_number(&text, KEY(added_bytes), added_bytes);
    json_optional_number(&text, KEY(asked_size), call->asked_size);
    put_stack(&text, KEY(stack), stack);
    close_record(&text);
}

void record_kernel(uint64_t site)
{
    struct text text = open_counted(RECORD_kernel, site, 1);
    close_record(&text);
}

void record_count(uint64_t site, uint64_t count, uint64_t added_bytes)
{
    struct text text = open_counted(RECORD_count, site, count);
    json_optional_number(&text, KEY(added_bytes), added_bytes);
    close_record(&text);
}

void record_end(uint64_t calls, const struct totals *totals)
{
    struct text text = open_record(RECORD_end);
    json_number(&text, KEY(calls), calls);
    put_totals(&text, totals);
    close_record(&text);
}
