#include "drive.h"

#include "common/core/finding.h"
#include "common/core/parts.h"

struct core core;
uint32_t build;
static uint64_t seq;
static struct frame frame = {"app", "", 0, "", "", 0};
static const struct frames maker = {1, &frame};

void start(enum fix_mode fix)
{
    core_clear(&core);
    core = (struct core){.fix = fix};
    seq = 0;
    build = 39122;
}

static size_t page_for(size_t size)
{
    return size >= 2 * MIB ? 2 * MIB : 64 * KIB;
}

void begin(struct step *step, struct arguments arguments)
{
    struct call *call = &step->call;
    *call = (struct call){.id = arguments.id,
                          .seq = ++seq,
                          .device = (ze_device_handle_t)7,
                          .address = arguments.address,
                          .size = arguments.size,
                          .physical = (ze_physical_mem_handle_t)arguments.physical,
                          .offset = arguments.offset,
                          .access = arguments.access,
                          .driver_version = 0x01030000 + build,
                          .device_memory = DEVICE_MEMORY,
                          .after_teardown = arguments.after_teardown,
                          .maker = &maker,
                          .offset_page = page_for(arguments.offset),
                          .host_memory = arguments.on_host,
                          .in_async_malloc = arguments.async_malloc != 0,
                          .asked_size = arguments.async_malloc,
                          .pages = {64 * KIB, 2 * MIB, 2 * MIB, true},
                          .plan.sent_size = arguments.size};
    call->page_size = page_for(call_judged_size(call));
    call->legal_size = round_up(call_judged_size(call), call->page_size);
    call->legal_page = page_for(call->legal_size);
    accounts_open(&core.ledger.accounts, (uintptr_t)call->device)->card.size = DEVICE_MEMORY;
    core_before(&core, step);
}

void land(struct step *step, ze_result_t result)
{
    step->call.result = result;
    if (step->call.id == CALL_QUERY)
        step->call.page_size = page_for(step->call.plan.sent_size);
    core_after(step);
}

const struct step *make(struct arguments arguments, ze_result_t result)
{
    static struct step step;
    begin(&step, arguments);
    step.call.result = result;
    if (fix_may_retry(core.fix, &step.call) && core_retry(&step, (struct cut){{0}}))
        result = step.call.plan.withheld ? BAD(INVALID_ARGUMENT) : OK;
    land(&step, result);
    return &step;
}

const struct finding *finds(const char *expected, struct arguments arguments, ze_result_t result)
{
    const struct step *step = make(arguments, result);
    char name_bytes[256];
    struct text names = text_over(name_bytes, sizeof name_bytes);
    for (size_t i = 0; i < step->finding_count; i++) {
        text_printf(&names, "%s%s", i ? " " : "", rules[step->findings[i].rule].name);
        char bytes[2048];
        struct text message = text_over(bytes, sizeof bytes);
        finding_put_message(&message, &step->findings[i], &(struct frames){0}, &(struct frames){0});
        assert_null(strpbrk(message.data, "{}"));
    }
    assert_string_equal(names.data, expected);
    return &step->findings[0];
}

void passes(struct arguments arguments)
{
    finds("", arguments, OK);
}
