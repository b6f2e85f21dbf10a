#include "output/record.h"

#include "contract/fields.h"
#include "contract/version.h"
#include "os/process.h"
#include "os/thread.h"
#include "output/console.h"
#include "output/log_file.h"
#include "output/output.h"
#include "util/json_out.h"

#include <inttypes.h>
#include <unistd.h>

/* The most that one path can take once escaped, with its keys. */
#define PATH_ROOM (6 * (size_t)PATH_MAX + 256)

static uint64_t pid;
static uint64_t opened_ns;

static struct text open_record(enum record_type type)
{
    output_lock();
    opened_ns = process_time_ns();
    struct text text = output_scratch();
    json_open(&text, NULL, '{');
    json_word(&text, KEY(type), record_type_names[type]);
    return text;
}

static void close_record(struct text *text)
{
    json_number(text, KEY(pid), pid);
    json_number(text, KEY(time_ns), opened_ns);
    json_optional_number(text, KEY(lost), log_file_lost());
    text_put(text, "}\n", 2);
    log_file_write(text, opened_ns);
    output_unlock();
}

static void put_choice(struct text *text, enum setting_id id, int value)
{
    json_word(text, settings[id].name, setting_choice_name(id, value));
}

void record_start(const struct start_facts *facts, enum fix_mode fix,
                  const struct versions *versions)
{
    static char bytes[PATH_MAX];
    struct text text = open_record(RECORD_TYPE_START);
    pid = (uint64_t)getpid();
    json_number(&text, KEY(format), LOG_FORMAT);

    struct text value = text_over(bytes, sizeof bytes);
    process_put_host(&value);
    json_string(&text, KEY(host), value.data);
    const long rank = process_rank();
    if (rank >= 0)
        json_number(&text, KEY(rank), (uint64_t)rank);
    text_cut(&value, 0);
    process_put_command(&value);
    json_string(&text, KEY(command), value.data);
    json_number(&text, KEY(first_seq), facts->first_seq);

    json_word(&text, KEY(version), ZEALIGN_VERSION);
    if (versions->loader.major) {
        text_cut(&value, 0);
        text_printf(&value, "%d.%d.%d", versions->loader.major, versions->loader.minor,
                    versions->loader.patch);
        json_word(&text, KEY(loader_version), value.data);
    }
    if (versions->driver) {
        text_cut(&value, 0);
        driver_version_put(&value, versions->driver);
        json_word(&text, KEY(driver_version), value.data);
    }

    json_open(&text, KEY(settings), '{');
    put_choice(&text, SETTING_PRINT, (int)facts->print);
    put_choice(&text, SETTING_RECORD, (int)facts->record);
    put_choice(&text, SETTING_FIX, (int)fix);
    json_string(&text, settings[SETTING_LOG].name, facts->log);
    json_close(&text, '}');
    close_record(&text);
}

static void put_objects(struct text *text, const struct call *call)
{
    if (call->device)
        json_hex(text, KEY(device), (uintptr_t)call->device);
    if (call_has_address(call))
        json_hex(text, KEY(address), call->address);
    if (call_has_physical(call))
        json_hex(text, KEY(physical), (uintptr_t)call->physical);
}

/* Flattened, so that the keys and their lengths become constants. */
__attribute__((flatten)) void record_call(const struct call *call)
{
    struct text text = open_record(RECORD_TYPE_CALL);
    json_number(&text, KEY(seq), call->seq);
    json_word(&text, KEY(call), call_names[call->id]);
    if (call->id != CALL_DESTROY)
        json_number(&text, KEY(size), call->size);
    json_optional_number(&text, KEY(page_size), call->page_size);
    if (call_is_rewritten(call))
        json_number(&text, KEY(sent_size), call->plan.sent_size);
    json_optional_number(&text, KEY(added_bytes), call->added_bytes);
    json_optional_number(&text, KEY(asked_size), call->asked_size);
    json_word(&text, KEY(result), RESULT_NAME(call->result));

    json_hex(&text, KEY(context), (uintptr_t)call->context);
    put_objects(&text, call);
    if (call->hint)
        json_hex(&text, KEY(hint), call->hint);
    if (call->id == CALL_MAP)
        json_number(&text, KEY(offset), call->offset);
    if (call_has_access(call))
        json_word(&text, KEY(access), access_name(call->access));
    if (call->host_memory)
        json_bool(&text, KEY(host_memory), true);
    json_optional_number(&text, KEY(origin_seq), call->origin_seq);
    json_optional_number(&text, KEY(pieces), call->pieces);
    if (call->plan.withheld)
        json_bool(&text, KEY(withheld), true);
    json_number(&text, KEY(tid), thread_id());
    close_record(&text);
}

static void put_stack(struct text *text, const char *key, const struct located_stack *stack)
{
    json_open(text, key, '[');
    for (unsigned i = 0; i < stack->depth && text->capacity - text->length > 2 * PATH_ROOM; i++) {
        const struct located_frame *frame = &stack->frames[i];
        json_open(text, NULL, '{');
        if (frame->module) {
            static char bytes[PATH_MAX];
            struct text path = text_over(bytes, sizeof bytes);
            process_put_path(&path, frame->module);
            json_string(text, KEY(module), path.data);
        }
        json_hex(text, KEY(offset), frame->offset);
        if (frame->build_id.hex[0])
            json_word(text, KEY(build_id), frame->build_id.hex);
        json_close(text, '}');
    }
    json_close(text, ']');
}

void record_finding(const struct finding *finding)
{
    const struct call *call = finding->call;
    struct located_stack stack;
    struct located_stack query_stack;
    stack_locate(&finding->stack, &stack);
    stack_locate(&finding->query_stack, &query_stack);

    struct text text = open_record(RECORD_TYPE_FINDING);
    json_word(&text, KEY(rule), rules[finding->rule].name);
    json_word(&text, KEY(severity), severity_names[rules[finding->rule].severity]);
    json_number(&text, KEY(seq), call->seq);
    json_word(&text, KEY(call), call_names[call->id]);
    if (call->id != CALL_DESTROY)
        json_number(&text, KEY(size), call->size);
    if (finding->has_sizes) {
        json_optional_number(&text, KEY(page_size), finding->page_size);
        json_optional_number(&text, KEY(legal_size), call->legal_size);
        json_word(&text, KEY(remedy), setting_choice_name(SETTING_FIX, (int)finding->remedy));
    }
    json_optional_number(&text, KEY(asked_size), finding->asked_size);
    json_optional_number(&text, KEY(query_seq), finding->query_seq);
    json_optional_number(&text, KEY(conflict_seq), finding->conflict_seq);
    put_objects(&text, call);
    json_string(&text, KEY(message), finding->message.data);
    put_stack(&text, KEY(stack), &stack);
    if (finding->query_seq)
        put_stack(&text, KEY(query_stack), &query_stack);
    close_record(&text);
}

void record_end(uint64_t calls)
{
    output_lock();
    struct text text = open_record(RECORD_TYPE_END);
    json_number(&text, KEY(calls), calls);
    close_record(&text);
    if (log_file_lost())
        console_say("records lost from the log: %" PRIu64, log_file_lost());
    output_unlock();
}
