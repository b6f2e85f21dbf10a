/* Which driver and devices stand behind a context, and what they have answered. Most wrapped calls
 * name only the context. All but one take the state lock themselves. */
#include "common/base/heap.h"
#include "live/live.h"

#define ANSWERS_KEPT 256

/* What the driver says of one size, as in struct call. */
struct answer {
    size_t size, page_size, legal_size, legal_page;
};

/* Kept for each context, so that nothing outlives the driver that said it. */
struct device {
    struct interval handle;
    struct pages pages;
    struct answer answers[ANSWERS_KEPT];
};

struct context {
    struct interval handle;
    ze_driver_handle_t driver;
    uint32_t driver_version;         /* 0 until it has been asked */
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

ze_driver_handle_t contexts_driver(const struct loader *loader, ze_context_handle_t context,
                                   ze_device_handle_t device)
{
    state_lock();
    const struct context *known = interval_at(&contexts, (uintptr_t)context);
    ze_driver_handle_t driver = known ? known->driver : NULL;
    state_unlock();
    return driver ? driver : ask_for_driver(loader, context, device);
}

static ze_device_handle_t device_of(ze_physical_mem_handle_t handle)
{
    const struct ledger_entry *entry = ledger_physical(&state_core.ledger, handle);
    return entry ? entry->physical.device : NULL;
}

static struct answer *slot_for(struct device *device, size_t size)
{
    return &device->answers[hash_number(0, size) % ANSWERS_KEPT];
}

static bool needs_answer(const struct call *call)
{
    return call->id == CALL_QUERY ? call_judged_size(call) != 0
                                  : call_has_size(call->id) && !call_is(call->id, ORDINARY_CALLS);
}

/* False if the driver has to be asked. `*handle` is the device to ask about, where one is known. */
static bool recall(struct call *call, ze_device_handle_t *handle)
{
    if (call->id == CALL_MAP)
        call->device = device_of(call->physical);
    /* The driver ignores the device of host memory, so it may be anything. */
    *handle = call->host_memory          ? NULL
              : call->id == CALL_DESTROY ? device_of(call->physical)
                                         : call->device;
    struct context *context = interval_at(&contexts, (uintptr_t)call->context);
    if (!context)
        return false;
    *handle = *handle ? *handle : context->usual_device;
    call->driver_version = context->driver_version;
    struct device *device = interval_at(&context->devices, (uintptr_t)*handle);
    if (!device)
        return false;
    context->usual_device = *handle;
    call->page_device = *handle;
    call->pages = device->pages;
    if (!needs_answer(call))
        return true;
    const struct answer *answer = slot_for(device, call_judged_size(call));
    if (!answer->page_size || answer->size != call_judged_size(call) || call->offset)
        return false;
    call->page_size = answer->page_size;
    call->legal_size = answer->legal_size;
    call->legal_page = answer->legal_page;
    return true;
}

static void remember(const struct call *call, size_t size)
{
    state_lock();
    struct context *context =
        interval_find_or_add(&contexts, (uintptr_t)call->context, sizeof *context);
    struct device *device =
        context
            ? interval_find_or_add(&context->devices, (uintptr_t)call->page_device, sizeof *device)
            : NULL;
    if (device) {
        context->usual_device = call->page_device;
        context->driver_version = call->driver_version;
        device->pages = call->pages;
        *slot_for(device, size) =
            (struct answer){size, call->page_size, call->legal_size, call->legal_page};
    }
    state_unlock();
}

COLD static void ask(const struct loader *loader, struct call *call, ze_device_handle_t device)
{
    if (!call->pages.small) {
        ze_driver_handle_t driver = contexts_driver(loader, call->context, device);
        call->driver_version = ask_version(loader, driver);
        device = device ? device : ask_first_device(loader, driver);
    }
    const struct page_source source = {REAL(loader, zeVirtualMemQueryPageSize), call->context,
                                       device};
    if (!call->pages.small)
        call->pages = pages_learn(&source);
    if (!call->pages.small)
        return;

    call->page_device = device;
    const size_t size = call_judged_size(call);
    if (needs_answer(call)) {
        call->page_size = pages_size_for(&source, size);
        const bool fits = size && is_multiple(size, call->page_size);
        call->legal_size = fits ? size : pages_legal_size(&source, size);
        call->legal_page = fits ? call->page_size : pages_size_for(&source, call->legal_size);
    }
    if (call->offset)
        call->offset_page = pages_size_for(&source, call->offset);
    remember(call, size);
}

void contexts_describe(const struct loader *loader, struct call *call)
{
    ze_device_handle_t device;
    if (recall(call, &device))
        return;
    state_unlock();
    ask(loader, call, device);
    state_lock();
}
