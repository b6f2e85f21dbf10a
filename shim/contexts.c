#include "contexts.h"

#include "os/thread.h"
#include "util/interval.h"

#include <stdlib.h>

struct context {
    struct interval handle;
    ze_driver_handle_t driver;
    ze_device_handle_t device;
};

static struct interval_tree contexts;
static _Atomic uint64_t contexts_made;

/* Good until a context is made, which may have the same handle. */
static THREAD_LOCAL struct {
    ze_context_handle_t context;
    ze_device_handle_t device;
    uint64_t contexts_made;
} last;

static struct context *find_or_add(ze_context_handle_t handle)
{
    struct context *context = interval_at(&contexts, (uintptr_t)handle);
    if (!context && (context = calloc(1, sizeof *context)))
        interval_insert(&contexts, &context->handle, (uintptr_t)handle, 1);
    return context;
}

void contexts_add(ze_context_handle_t context, ze_driver_handle_t driver, ze_device_handle_t device)
{
    state_lock();
    struct context *known = find_or_add(context);
    contexts_made++;
    if (known) {
        known->driver = driver;
        known->device = device;
    }
    state_unlock();
}

void contexts_remove(ze_context_handle_t context)
{
    state_lock();
    struct context *known = interval_at(&contexts, (uintptr_t)context);
    if (known)
        interval_remove(&contexts, &known->handle);
    state_unlock();
    free(known);
}

void contexts_note_device(ze_context_handle_t context, ze_device_handle_t device)
{
    state_lock();
    struct context *known = find_or_add(context);
    if (known)
        known->device = device;
    state_unlock();
}

static struct context copy_of(ze_context_handle_t handle)
{
    state_lock();
    const struct context *known = interval_at(&contexts, (uintptr_t)handle);
    const struct context copy = known ? *known : (struct context){0};
    state_unlock();
    return copy;
}

ze_driver_handle_t contexts_driver(const struct loader *loader, ze_context_handle_t context)
{
    ze_driver_handle_t driver = copy_of(context).driver;
    if (driver || !context || !REAL(loader, zeDriverGet))
        return driver;

    /* A context that we did not see made, such as the driver's default one. */
    uint32_t count = 0;
    if (REAL(loader, zeDriverGet)(&count, NULL) != ZE_RESULT_SUCCESS || count != 1 ||
        REAL(loader, zeDriverGet)(&count, &driver) != ZE_RESULT_SUCCESS)
        return NULL;
    return driver;
}

__attribute__((noinline)) static ze_device_handle_t find_device(const struct loader *loader,
                                                                ze_context_handle_t context)
{
    ze_device_handle_t device = copy_of(context).device;
    if (device)
        return device;

    ze_driver_handle_t driver = contexts_driver(loader, context);
    uint32_t count = 1;
    if (!driver || !REAL(loader, zeDeviceGet) ||
        REAL(loader, zeDeviceGet)(driver, &count, &device) != ZE_RESULT_SUCCESS || count == 0)
        return NULL;
    contexts_note_device(context, device);
    return device;
}

ze_device_handle_t contexts_device(const struct loader *loader, ze_context_handle_t context)
{
    const uint64_t made = contexts_made;
    if (last.context != context || last.contexts_made != made || !last.device)
        last = (__typeof__(last)){context, find_device(loader, context), made};
    return last.device;
}
