#include "drive.h"

#include "common/finding/wording.h"
#include "common/ledger/settle.h"
#include "common/rules/judge.h"
#include "patch/create.h"
#include "patch/effect.h"
#include "patch/hide.h"
#include "patch/map.h"
#include "patch/query.h"
#include "patch/ranges.h"
#include "patch/reserve.h"

struct ledger ledger;
struct history history;
struct patch patch;
uint32_t build;
struct device_facts device;
struct text sent;

static uint64_t seq;
static struct frame frame = {"app", "", 0, "", "", 0};
static const struct frames call_path = {1, &frame};
static const struct arguments *under_way;
static ze_result_t next_result;

static size_t page_for(size_t size)
{
    return size >= 2 * MIB ? 2 * MIB : 64 * KIB;
}

static ze_result_t take(const char *name, const void *address, size_t size, const char *more)
{
    text_puts(&sent, name);
    if (address)
        text_printf(&sent, " +%zuK", (size_t)(((uintptr_t)address - BASE) / KIB));
    text_printf(&sent, " %zuK%s; ", (size_t)(size / KIB), more);
    const ze_result_t result = next_result;
    next_result = OK;
    return result;
}

static ze_result_t query(ze_context_handle_t context, ze_device_handle_t of, size_t size,
                         size_t *page)
{
    *page = device.switch_state == SWITCH_TAKEN ? 64 * KIB : page_for(size);
    return take("Query", NULL, size, "");
}

static ze_result_t reserve(ze_context_handle_t context, const void *hint, size_t size, void **at)
{
    *at = (void *)under_way->address;
    return take("Reserve", NULL, size, "");
}

static ze_result_t create(ze_context_handle_t context, ze_device_handle_t on,
                          ze_physical_mem_desc_t *desc, ze_physical_mem_handle_t *physical)
{
    *physical = (ze_physical_mem_handle_t)under_way->physical;
    return take("Create", NULL, desc->size, "");
}

static ze_result_t map(ze_context_handle_t context, const void *address, size_t size,
                       ze_physical_mem_handle_t physical, size_t offset,
                       ze_memory_access_attribute_t access)
{
    return take("Map", address, size, offset ? LABEL(" from %zuK", (size_t)(offset / KIB)) : "");
}

static ze_result_t unmap(ze_context_handle_t context, const void *address, size_t size)
{
    return take("Unmap", address, size, "");
}

static ze_result_t release(ze_context_handle_t context, const void *address, size_t size)
{
    return take("Free", address, size, "");
}

static ze_result_t set(ze_context_handle_t context, const void *address, size_t size,
                       ze_memory_access_attribute_t access)
{
    return take("Set", address, size, LABEL(" %s", access_name(access)));
}

static ze_result_t get(ze_context_handle_t context, const void *address, size_t size,
                       ze_memory_access_attribute_t *access, size_t *extent)
{
    *access = ZE_MEMORY_ACCESS_ATTRIBUTE_NONE;
    *extent = under_way->extent;
    return take("Get", address, size, "");
}

void start(enum fix_mode fix)
{
    static char sent_bytes[1024];
    static struct loader loader;
    loader.real[SYMBOL_zeVirtualMemQueryPageSize] = AS_POINTER(query);
    loader.real[SYMBOL_zeVirtualMemReserve] = AS_POINTER(reserve);
    loader.real[SYMBOL_zePhysicalMemCreate] = AS_POINTER(create);
    loader.real[SYMBOL_zeVirtualMemMap] = AS_POINTER(map);
    loader.real[SYMBOL_zeVirtualMemUnmap] = AS_POINTER(unmap);
    loader.real[SYMBOL_zeVirtualMemFree] = AS_POINTER(release);
    loader.real[SYMBOL_zeVirtualMemSetAccessAttribute] = AS_POINTER(set);
    loader.real[SYMBOL_zeVirtualMemGetAccessAttribute] = AS_POINTER(get);
    ledger_clear(&ledger);
    queries_clear(&history.queries);
    history = (struct history){0};
    patch = (struct patch){fix, &ledger, &loader};
    sent = text_over(sent_bytes, sizeof sent_bytes);
    seq = 0;
    build = 39122;
    device = (struct device_facts){.pages = {64 * KIB, 2 * MIB, 2 * MIB, true}};
    if (fix == FIX_FIT) {
        device.switch_state = SWITCH_TAKEN;
        device.restored = LARGE_PAGES_OF_LINUX;
    }
    accounts_open(&ledger.accounts, (uintptr_t)DEVICE)->card.size = DEVICE_MEMORY;
}

void begin(struct flight *flight, struct arguments arguments)
{
    device.driver_version = 0x01030000 + build;
    device.driver = driver_for(device.driver_version);
    *flight = (struct flight){.arguments = arguments};
    struct step *step = &flight->step;
    *step =
        (struct step){.call = {.id = arguments.id,
                               .device = DEVICE,
                               .address = arguments.id == CALL_RESERVE ? 0 : arguments.address,
                               .size = arguments.size,
                               .physical = (ze_physical_mem_handle_t)arguments.physical,
                               .offset = arguments.offset,
                               .access = arguments.access,
                               .asks_for_host_memory = arguments.on_host,
                               .is_import = arguments.is_import,
                               .in_async_malloc = arguments.async_malloc != 0,
                               .asked_size = arguments.async_malloc},
                      .seq = ++seq,
                      .facts = {DEVICE, DEVICE, device, .on_host = arguments.on_host,
                                .offset_page = arguments.offset ? page_for(arguments.offset) : 0},
                      .call_path = &call_path,
                      .outcome.sent_size = arguments.size};
    const size_t size = call_judged_size(&step->call, &step->facts);
    const size_t legal_size = round_up(size, page_for(size));
    step->facts.of_size = (struct size_facts){page_for(size), legal_size, page_for(legal_size)};
    flight->review = (struct review){&history, &ledger, step, patch.mode,
                                     .thread = arguments.on_other_thread ? (void *)&build : &seq};
    effect_foresee(step);
    settle_begin(&ledger, step);
    step->range_is_patched = arguments.id == CALL_SET_ACCESS && patch_takes_set(step);
    judge_before(&flight->review);
}

void transmit(struct flight *flight, ze_result_t result)
{
    struct step *step = &flight->step;
    const enum call_id id = step->call.id;
    ze_physical_mem_desc_t desc = {.size = step->call.size};
    ze_physical_mem_handle_t physical;
    ze_memory_access_attribute_t access;
    void *address;
    size_t page;
    under_way = &flight->arguments;
    next_result = result;
    text_cut(&sent, 0);
    if (id == CALL_QUERY)
        patch_query(&patch, step, &page);
    else if (id == CALL_RESERVE)
        patch_reserve(&patch, step, &address);
    else if (id == CALL_CREATE)
        patch_create(&patch, step, &desc, &physical);
    else if (id == CALL_MAP)
        patch_map(&patch, step);
    else if (id == CALL_UNMAP)
        patch_unmap(&patch, step);
    else if (id == CALL_FREE)
        patch_free(&patch, step);
    else if (id == CALL_SET_ACCESS)
        patch_set_access(&patch, step);
    else if (id == CALL_GET_ACCESS)
        patch_get_access(&patch, step, &access, &flight->extent);
    else
        step->outcome.result = result;
    step->outcome.after_teardown = flight->arguments.after_teardown;
}

void land(struct flight *flight)
{
    effect_sum_up(&flight->step);
    flight->wanted_stack = judge_wants_stack(&flight->review);
    settle_end(&ledger, &flight->step);
    judge_after(&flight->review);
    flight->finding_count = flight->review.count;
    for (size_t i = 0; i < flight->finding_count; i++)
        flight->findings[i] = flight->review.findings[i];
    review_end(&flight->review);
}

const struct flight *make(struct arguments arguments, ze_result_t result)
{
    static struct flight flight;
    begin(&flight, arguments);
    transmit(&flight, result);
    land(&flight);
    return &flight;
}

const char *message_of(const struct finding *finding)
{
    static char bytes[2048];
    struct text message = text_over(bytes, sizeof bytes);
    finding_put_message(&message, finding, &(struct frames){0}, &(struct frames){0});
    assert_null(strpbrk(bytes, "{}"));
    return bytes;
}

const struct finding *finds(const char *expected, struct arguments arguments, ze_result_t result)
{
    const struct flight *flight = make(arguments, result);
    char name_bytes[256];
    struct text names = text_over(name_bytes, sizeof name_bytes);
    for (size_t i = 0; i < flight->finding_count; i++) {
        text_printf(&names, "%s%s", i ? " " : "", rules[flight->findings[i].rule].name);
        message_of(&flight->findings[i]);
    }
    assert_string_equal(names.data, expected);
    return &flight->findings[0];
}

void passes(struct arguments arguments)
{
    finds("", arguments, OK);
}
