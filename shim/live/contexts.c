/* Remembers each answer of the driver, so that a healthy call asks it nothing. */
#include "live/contexts.h"
#include "common/ask/page_sizes.h"
#include "common/base/heap.h"
#include "live/ask.h"
#include "live/state.h"
#include "output/config.h"
#include "patch/switch.h"

#define ANSWERS_KEPT 256

struct answer {
    size_t size;
    struct size_facts facts;
};

/* Kept for each context, so that nothing outlives the driver that said it. */
struct device {
    struct interval handle;
    struct device_facts facts;
    struct answer answers[ANSWERS_KEPT];
};

struct context {
    struct interval handle;
    ze_driver_handle_t driver;
    ze_device_handle_t usual_device; /* for calls that name none: the latest one named */
    struct interval_tree devices;
};

static struct interval_tree contexts;

void contexts_remove(ze_context_handle_t context)
{
    state_lock();
    struct context *known = interval_at(&contexts, (uintptr_t)context);
    if (known) {
        interval_clear(&known->devices, heap_free);
        interval_delete(&contexts, known);
    }
    state_unlock();
}

void contexts_add(ze_context_handle_t context, ze_driver_handle_t driver, ze_device_handle_t device)
{
    contexts_remove(context);
    state_lock();
    struct context *known = interval_find_or_add(&contexts, (uintptr_t)context, sizeof *known);
    if (known) {
        known->driver = driver;
        known->usual_device = device;
    }
    state_unlock();
}

/* The loader is asked only about a context that we did not see made. */
static ze_driver_handle_t driver_of(const struct loader *loader, ze_context_handle_t context,
                                    ze_device_handle_t device)
{
    state_lock();
    const struct context *known = interval_at(&contexts, (uintptr_t)context);
    ze_driver_handle_t driver = known ? known->driver : NULL;
    state_unlock();
    return driver ? driver : ask_for_driver(loader, context, device);
}

COLD uint32_t contexts_driver_version(const struct loader *loader, ze_context_handle_t context,
                                      ze_device_handle_t device)
{
    return ask_version(loader, driver_of(loader, context, device));
}

static struct answer *slot_for(struct device *device, size_t size)
{
    return &device->answers[hash_number(0, size) % ANSWERS_KEPT];
}

static bool needs_size_facts(const struct call *call, const struct facts *facts)
{
    if (call->id == CALL_QUERY)
        return call_judged_size(call, facts) != 0;
    return call_is(call->id, SIZED_CALLS | ON(FREE) | ON(SET_ACCESS) | ON(GET_ACCESS));
}

/* False if the driver has to be asked. */
static bool recall(const struct call *call, struct facts *facts)
{
    struct context *context = interval_at(&contexts, (uintptr_t)call->context);
    if (!context)
        return false;
    if (!facts->page_device)
        facts->page_device = context->usual_device;
    struct device *device = interval_at(&context->devices, (uintptr_t)facts->page_device);
    if (!device)
        return false;
    context->usual_device = facts->page_device;
    facts->of_device = device->facts;
    if (!needs_size_facts(call, facts))
        return true;
    const size_t size = call_judged_size(call, facts);
    const struct answer *answer = slot_for(device, size);
    if (!answer->facts.page || answer->size != size || call->offset)
        return false;
    facts->of_size = answer->facts;
    return true;
}

static void remember(const struct call *call, const struct facts *facts)
{
    struct context *context =
        interval_find_or_add(&contexts, (uintptr_t)call->context, sizeof *context);
    if (!context)
        return;
    struct device *device =
        interval_find_or_add(&context->devices, (uintptr_t)facts->page_device, sizeof *device);
    if (!device)
        return;
    const size_t size = call_judged_size(call, facts);
    context->usual_device = facts->page_device;
    device->facts = facts->of_device;
    *slot_for(device, size) = (struct answer){size, facts->of_size};
}

static struct page_source source_for(const struct loader *loader, const struct call *call,
                                     const struct facts *facts)
{
    return (struct page_source){REAL(loader, zeVirtualMemQueryPageSize), call->context,
                                facts->page_device, facts->of_device.restored};
}

static void ask_about_device(const struct loader *loader, const struct call *call,
                             struct facts *facts)
{
    struct device_facts *device = &facts->of_device;
    ze_driver_handle_t driver = driver_of(loader, call->context, facts->page_device);
    device->driver_version = ask_version(loader, driver);
    device->driver = driver_for(device->driver_version);
    if (!facts->page_device)
        facts->page_device = ask_first_device(loader, driver);

    struct page_source source = source_for(loader, call, facts);
    const enum large_pages released = ask_about_model(loader, driver, facts->page_device, device);
    const size_t large = switch_was_given() ? pages_size_for(&source, RELEASED_LARGE_PAGE) : 0;
    const bool has_lost_large_page =
        released != LARGE_PAGES_AS_ANSWERED && large && large < RELEASED_LARGE_PAGE;
    device->switch_state =
        switch_state_of(device->driver, config_now()->fix == FIX_FIT, has_lost_large_page);
    if (has_lost_large_page)
        source.restored = device->restored = released;
    device->pages = pages_learn(&source);
}

static void ask_about_size(const struct page_source *source, size_t size, struct size_facts *facts)
{
    facts->page = pages_size_for(source, size);
    const bool fits = size && is_multiple(size, facts->page);
    facts->legal_size = fits ? size : pages_legal_size(source, size);
    facts->legal_page = fits ? facts->page : pages_size_for(source, facts->legal_size);
}

COLD static void ask(const struct loader *loader, const struct call *call, struct facts *facts)
{
    if (!facts->of_device.pages.small)
        ask_about_device(loader, call, facts);
    const bool answers = facts->of_device.pages.small != 0;
    const struct page_source source = source_for(loader, call, facts);
    if (answers && needs_size_facts(call, facts))
        ask_about_size(&source, call_judged_size(call, facts), &facts->of_size);
    if (answers && call->offset)
        facts->offset_page = pages_size_for(&source, call->offset);
    if (!answers) {
        facts->page_device = NULL;
        return;
    }
    state_lock();
    remember(call, facts);
    state_unlock();
}

void contexts_gather(const struct loader *loader, const struct call *call, struct facts *facts)
{
    state_lock();
    const struct ledger_entry *object = call_is(call->id, ON(MAP) | ON(DESTROY))
                                            ? ledger_physical(&state.ledger, call->physical)
                                            : NULL;
    ze_device_handle_t device = object ? object->physical.device : call->device;
    /* The driver ignores the device of host memory, so that may be anything. */
    *facts = (struct facts){.device = call->id == CALL_DESTROY ? NULL : device,
                            .page_device = call->asks_for_host_memory ? NULL : device};
    const bool is_known = recall(call, facts);
    state_unlock();
    if (!is_known)
        ask(loader, call, facts);
    facts->on_host = call->asks_for_host_memory && facts_driver_has(facts, HOST_MEMORY);
}
