/* Writes the log's records as JSON. */
#include "output/record.h"
#include "common/base/command_line.h"
#include "common/base/json_out.h"
#include "common/finding/finding_json.h"
#include "os/guest.h"
#include "os/modules.h"
#include "os/process.h"
#include "output/log_file.h"
#include "output/output_lock.h"

#include <sys/syscall.h>
#include <unistd.h>

/* A forked child has its parent's drivers. */
static struct {
    zel_version_t loader; /* zero where it would not say */
    size_t count;
    uint32_t versions[8];
} drivers;

static uint64_t thread_id(void)
{
    static THREAD_LOCAL uint64_t id, pid_of_id;
    if (pid_of_id != this_process.beginning.pid) /* the thread is new, or has forked */
        id = (uint64_t)syscall(SYS_gettid);
    pid_of_id = this_process.beginning.pid;
    return id;
}

bool record_meets_driver(uint32_t version, zel_version_t loader)
{
    size_t i = 0;
    while (i < drivers.count && drivers.versions[i] != version)
        i++;
    if (i < drivers.count || i == COUNT_OF(drivers.versions))
        return false;
    drivers.loader = loader;
    drivers.versions[drivers.count++] = version;
    return true;
}

static struct text open_record(enum record_type type)
{
    output_lock();
    struct text text = output_scratch();
    json_open(&text, NULL, '{');
    json_word(&text, KEY(type), record_type_names[type]);
    return text;
}

static void put_pid_and_time(struct text *text)
{
    json_number(text, KEY(pid), this_process.beginning.pid);
    json_number(text, KEY(time_ns), process_time_ns());
}

static void close_record(struct text *text)
{
    put_pid_and_time(text);
    log_file_write_to_all(text);
    output_unlock();
}

static void put_driver(struct text *text, uint32_t version)
{
    json_word(text, KEY(name), driver_name(driver_build(version)).chars);
    json_word(text, KEY(driver_version), VERSION_NAME(version));
}

static void put_versions(struct text *text)
{
    const zel_version_t *loader = &drivers.loader;
    if (loader->major)
        json_word(text, KEY(loader_version),
                  LABEL("%d.%d.%d", loader->major, loader->minor, loader->patch));
    JSON_OBJECTS(text, KEY(drivers), i < drivers.count, put_driver(text, drivers.versions[i]));
}

static void put_choice(struct text *text, enum setting_id id, int value)
{
    json_word(text, settings[id].name, setting_choice_name(id, value));
}

static void put_settings(struct text *text)
{
    const struct config *config = config_now();
    if (this_process.beginning.driver_version)
        json_word(text, KEY(driver_version), VERSION_NAME(this_process.beginning.driver_version));
    json_open(text, KEY(settings), '{');
    put_choice(text, SETTING_PRINT, (int)config->print);
    put_choice(text, SETTING_RECORD, (int)config->record);
    put_choice(text, SETTING_FIX, (int)config->fix);
    put_choice(text, SETTING_WATCH, (int)config->watched);
    json_string(text, settings[SETTING_LOG].name, config->log);
    json_close(text, '}');
}

void record_drivers(bool marks_first_call)
{
    struct text text = open_record(RECORD_driver);
    put_versions(&text);
    if (marks_first_call)
        put_settings(&text);
    close_record(&text);
}

static void put_command(struct text *text, struct text *value, bool with_arguments)
{
    static char words[PATH_MAX];
    const size_t length = process_read_command(words, sizeof words);
    if (with_arguments) {
        for (size_t i = 0; i < length; i++)
            text_put(value, words[i] ? &words[i] : " ", 1);
        json_string(text, KEY(command), value->data);
        text_cut(value, 0);
    }
    const struct command_names names = command_line_read(words, length, process_executable);
    command_line_put_names(value, &names);
    json_string(text, KEY(program), value->data);
    if (!with_arguments)
        json_string(text, KEY(command), value->data);
    text_cut(value, 0);
    if (*names.script)
        process_put_path(value, names.script + (starts_with(names.script, "./") ? 2 : 0));
    else if (*names.module)
        text_printf(value, "-m %s", names.module);
    json_optional_string(text, KEY(script), value->data);
}

void record_start(enum log_kind kind)
{
    static char bytes[PATH_MAX];
    struct text text = open_record(RECORD_start);
    struct text value = text_over(bytes, sizeof bytes);
    json_number(&text, KEY(format), LOG_FORMAT);
    json_string(&text, KEY(host), process_host().chars);
    const long rank = process_rank();
    if (rank >= 0)
        json_number(&text, KEY(rank), (uint64_t)rank);
    put_command(&text, &value, config_now()->logs_arguments && kind == LOG_OWN);
    json_string(&text, KEY(executable), process_executable);
    json_number(&text, KEY(uid), getuid());
    json_optional_string(&text, KEY(user), process_user().chars);
    json_optional_string(&text, KEY(job), process_job().chars);
    json_number(&text, KEY(first_seq), this_process.beginning.first_seq);
    if (this_process.beginning.is_before_calls)
        json_bool(&text, KEY(before_calls), true);
    json_word(&text, KEY(version), ZEALIGN_VERSION);
    put_versions(&text);
    struct module sycl;
    if (module_find_named("libsycl.so", &sycl)) {
        text_cut(&value, 0);
        process_put_path(&value, sycl.path);
        json_string(&text, KEY(sycl_runtime), value.data);
    }
    put_settings(&text);
    put_pid_and_time(&text);
    log_file_write(kind, &text);
    output_unlock();
}

HOT void record_call(const struct step *step, uint64_t number)
{
    const struct call *call = &step->call;
    const struct call_outcome *outcome = &step->outcome;
    const uint32_t driver_version = step->facts.of_device.driver_version;
    struct text text = open_record(RECORD_call);
    json_number(&text, KEY(seq), step->seq);
    json_word(&text, KEY(call), call_names[call->id]);
    if (call_has_size(call->id))
        json_number(&text, KEY(size), call->size);
    json_optional_number(&text, KEY(page_size), step_page_size(step));
    if (step_is_resized(step))
        json_number(&text, KEY(sent_size), outcome->sent_size);
    json_optional_number(&text, KEY(added_bytes), outcome->added_bytes);
    json_optional_number(&text, KEY(asked_size), call->asked_size);
    json_word(&text, KEY(result), RESULT_NAME(outcome->result));

    json_hex(&text, KEY(context), (uintptr_t)call->context);
    if (step->facts.device)
        json_hex(&text, KEY(device), (uintptr_t)step->facts.device);
    if (call_has_address(call->id, step_passed(step)))
        json_hex(&text, KEY(address), call->address);
    if (call_has_physical(call->id, step_passed(step)))
        json_hex(&text, KEY(physical), (uintptr_t)call->physical);
    if (call->hint)
        json_hex(&text, KEY(hint), call->hint);
    if (call->id == CALL_MAP)
        json_number(&text, KEY(offset), call->offset);
    if (call_has_access(call->id, step_passed(step)))
        json_word(&text, KEY(access), access_name(call->access));
    if (step->facts.on_host)
        json_bool(&text, KEY(host_memory), true);
    json_optional_number(&text, KEY(origin_seq), step->origin_seq);
    if (outcome->by_maps)
        json_number(&text, KEY(pieces), outcome->pieces);
    if (outcome->averted)
        json_bool(&text, KEY(averted), true);
    if (outcome->has_looked)
        json_number(&text, KEY(seen_size), outcome->seen_size);
    if (outcome->withheld)
        json_bool(&text, KEY(withheld), true);
    if (outcome->after_teardown)
        json_bool(&text, KEY(after_teardown), true);
    if (driver_version != this_process.beginning.driver_version)
        json_word(&text, KEY(driver_version), VERSION_NAME(driver_version));
    json_optional_number(&text, KEY(site), number);
    json_number(&text, KEY(tid), thread_id());
    close_record(&text);
}

void record_call_path(uint64_t number, const struct frames *stack)
{
    struct text text = open_record(RECORD_site);
    json_number(&text, KEY(site), number);
    stack_put_json(&text, KEY(stack), stack);
    close_record(&text);
}

static void put_totals(struct text *text, const struct totals *totals)
{
    json_optional_number(text, KEY(peak_reserved), totals->peak_reserved);
    json_optional_number(text, KEY(peak_physical), totals->peak_physical);
    json_optional_number(text, KEY(peak_added), totals->peak_added);
    json_optional_number(text, KEY(rewritten_calls),
                         totals->rewritten_calls - this_process.beginning.rewritten_before);
}

static void put_flag(struct text *text, const char *key, bool is_set)
{
    if (is_set)
        json_bool(text, key, true);
}

static void put_path(struct text *text, const struct held_path *path, uint32_t number,
                     const struct past_held_path *past, bool any_is_growing)
{
    json_number(text, KEY(site), number);
    json_optional_number(text, KEY(bytes), path->held.bytes);
    json_optional_number(text, KEY(count), path->held.count);
    json_optional_number(text, KEY(peak), past->at_peak.bytes);
    json_optional_number(text, KEY(peak_count), past->at_peak.count);
    json_optional_number(text, KEY(last), any_is_growing ? past->at_last_charge.bytes : 0);
    json_optional_number(text, KEY(last_count), any_is_growing ? past->at_last_charge.count : 0);
    json_optional_string(text, KEY(source), source_names[path->source]);
    put_flag(text, KEY(growing), path->is_growing);
}

static void put_card(struct text *text, const struct account *account)
{
    json_hex(text, KEY(device), account->key.start);
    json_word(text, KEY(position), account->card.position);
    json_word(text, KEY(card), account->card.number);
    json_hex(text, KEY(identity), account->card.identity);
    json_string(text, KEY(name), account->card.name);
    json_number(text, KEY(size), account->card.size);
}

void record_memory(const struct statement *statement, const uint32_t path_numbers[PATHS_LISTED])
{
    const struct account *account = &statement->account;
    const struct held_path *paths = statement->paths;
    bool any_is_growing = false;
    for (size_t i = 0; i < PATHS_LISTED; i++)
        any_is_growing |= paths[i].is_growing;
    struct text text = open_record(RECORD_memory);
    if (account->has_card)
        put_card(&text, account);
    put_flag(&text, KEY(host_memory), !account->has_card);
    json_number(&text, KEY(bytes), account->bytes);
    json_number(&text, KEY(peak), account->peak);
    json_optional_number(&text, KEY(serial), statement->serial);
    json_optional_number(&text, KEY(least), statement->least);
    json_optional_number(&text, KEY(ordinary), account->ordinary);
    json_optional_number(&text, KEY(borrowed), account->borrowed);
    json_optional_number(&text, KEY(allocations), statement->allocations);
    json_optional_number(&text, KEY(shortened), statement->shortened);
    put_flag(&text, KEY(refusing), account->is_failing);
    put_flag(&text, KEY(forked), statement->is_forked);
    put_totals(&text, &statement->totals);
    holders_put_json(&text, statement->holders, HOLDERS_LOGGED, HELD_NOW_AND_AT_PEAK);
    JSON_OBJECTS(&text, KEY(paths), i < PATHS_LISTED && paths[i].frames,
                 put_path(&text, &paths[i], path_numbers[i], &statement->past[i], any_is_growing));
    close_record(&text);
}

void record_clue(struct clue clue, const struct frames *stack)
{
    struct text text = open_record(RECORD_clue);
    json_word(&text, KEY(cause), clue_names[clue.kind]);
    json_word(&text, KEY(call), call_names[clue.call]);
    json_word(&text, KEY(result), RESULT_NAME(clue.result));
    stack_put_json(&text, KEY(stack), stack);
    close_record(&text);
}

COLD void record_finding(const struct worded_finding *worded, uint64_t number,
                         const uint32_t path_numbers[PATHS_LISTED])
{
    const struct finding *finding = worded->finding;
    struct text text = open_record(RECORD_finding);
    json_word(&text, KEY(rule), rules[finding->rule].name);
    json_word(&text, KEY(severity), severity_names[finding->severity]);
    if (finding->is_unproven)
        json_bool(&text, KEY(unproven), true);
    json_word(&text, KEY(cause), cause_names[finding->cause]);
    if (!finding->accessor)
        json_word(&text, KEY(call), call_names[finding->call]);
    finding_put_json(&text, finding, worded->stack);
    if (finding->has_account)
        JSON_OBJECTS(&text, KEY(paths), i < PATHS_LISTED && finding->paths[i].frames,
                     put_path(&text, &finding->paths[i], path_numbers[i],
                              &(struct past_held_path){0}, false));
    if (finding->remedy.advice != ADVICE_NONE) {
        json_word(&text, KEY(remedy), fix_mode_name(finding->remedy.mode));
        json_word(&text, KEY(advice), advice_names[finding->remedy.advice]);
        json_optional_number(&text, KEY(cost_bytes), finding->remedy.least_bytes);
    }
    json_optional_string(&text, KEY(test), worded->test);
    json_optional_number(&text, KEY(site), number);
    json_string(&text, KEY(message), worded->message);
    stack_put_json(&text, KEY(stack), worded->stack);
    if (finding->query_seq || finding->query_stack)
        stack_put_json(&text, KEY(query_stack), worded->query_stack);
    close_record(&text);
}

void record_fix(const struct step *step, uint64_t added_bytes, const struct frames *stack,
                uint64_t number)
{
    const struct call *call = &step->call;
    struct text text = open_record(RECORD_fix);
    json_optional_number(&text, KEY(site), number);
    json_number(&text, KEY(count), 1);
    json_word(&text, KEY(mode),
              fix_mode_name(config_now()->fix == FIX_FIT ? FIX_FIT
                            : call->id == CALL_QUERY     ? FIX_QUERY
                                                         : FIX_GROW));
    json_word(&text, KEY(call), call_names[call->id]);
    json_number(&text, KEY(added_bytes), added_bytes);
    json_optional_number(&text, KEY(asked_size), call->asked_size);
    stack_put_json(&text, KEY(stack), stack);
    close_record(&text);
}

void record_kernel(const char *name, const char *reason, uint64_t number)
{
    struct text text = open_record(RECORD_kernel);
    json_optional_number(&text, KEY(site), number);
    json_number(&text, KEY(count), 1);
    json_string(&text, KEY(name), name);
    json_string(&text, KEY(reason), reason);
    close_record(&text);
}

void record_count(uint64_t number, uint64_t count, uint64_t added_bytes)
{
    struct text text = open_record(RECORD_count);
    json_optional_number(&text, KEY(site), number);
    json_number(&text, KEY(count), count);
    json_optional_number(&text, KEY(added_bytes), added_bytes);
    close_record(&text);
}

void record_progress(const struct progress *progress)
{
    struct text text = open_record(RECORD_progress);
    json_number(&text, KEY(calls), progress->calls);
    json_optional_number(&text, KEY(held_reserved), progress->held.reserved_bytes);
    json_optional_number(&text, KEY(held_physical), progress->held.physical_bytes);
    json_optional_number(&text, KEY(held_maps), progress->held.maps);
    put_totals(&text, &progress->totals);
    close_record(&text);
}

void record_end(int status, uint64_t calls, const struct totals *totals)
{
    struct text text = open_record(RECORD_end);
    json_number(&text, KEY(calls), calls);
    if (status >= 0)
        json_number(&text, KEY(status), (uint64_t)status);
    put_totals(&text, totals);
    close_record(&text);
}
