#include "sim/physical.h"

#include "common/base/interval.h"
#include "common/contract/calls.h"
#include "sim/backing.h"
#include "sim/cards.h"
#include "sim/entry.h"
#include "sim/lock.h"
#include "sim/profile.h"
#include "sim/say.h"

#include <stdlib.h>

struct sim_state sim_state;
static struct interval_tree physicals;
static uint64_t failing_call;
static ze_result_t failure;

ze_result_t sim_receive(const void *address, size_t size)
{
    sim_lock();
    sim_state.last_address = (uintptr_t)address;
    sim_state.last_size = size;
    return ++sim_state.calls == failing_call ? failure : ZE_RESULT_SUCCESS;
}

void sim_fail(uint64_t nth, ze_result_t result)
{
    sim_lock();
    failing_call = sim_state.calls + nth;
    failure = result;
    sim_unlock(ZE_RESULT_SUCCESS);
}

bool size_fits_its_page(size_t size)
{
    const size_t page = profile_page_size(size);
    return size >= page && (size % page == 0 || (release_has(ROUNDING_BUG) && !(size & page)));
}

struct physical *physical_find(ze_physical_mem_handle_t handle)
{
    return interval_at(&physicals, (uintptr_t)handle);
}

void physical_drop_map(struct physical *physical)
{
    if (--physical->map_count == 0 && physical->destroyed)
        free(physical);
}

static bool back(struct physical *physical, const ze_physical_mem_desc_t *desc)
{
    const ze_external_memory_import_fd_t *import =
        chain_find(desc->pNext, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD);
    const bool exportable = chain_find(desc->pNext, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC);
    return import ? backing_import(&physical->backing, desc->size, import->fd)
                  : backing_create(&physical->backing, desc->size, exportable);
}

static ze_result_t create_locked(ze_device_handle_t device, const ze_physical_mem_desc_t *desc,
                                 ze_physical_mem_handle_t *handle)
{
    const bool on_host = release_has(HAS_HOST_MEMORY) && (desc->flags & PHYSICAL_MEMORY_ON_HOST);
    if (on_host ? desc->size % CPU_PAGE_SIZE != 0 : !size_fits_its_page(desc->size))
        return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    if (desc->size == 0 || desc->size > cards_memory(device))
        return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;

    struct physical *physical = calloc(1, sizeof *physical);
    if (!physical)
        return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    physical->device = on_host ? NULL : device;
    const bool has_room = on_host || cards_take(device, desc->size);
    if (!has_room || !back(physical, desc)) {
        if (has_room && !on_host)
            cards_give_back(device, desc->size);
        free(physical);
        return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    }

    sim_state.physicals++;
    sim_state.physical_bytes += desc->size;
    interval_insert(&physicals, &physical->handle, (uintptr_t)physical, 1);
    *handle = (ze_physical_mem_handle_t)physical;
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_physical_mem, Create, ze_context_handle_t context, ze_device_handle_t device,
      ze_physical_mem_desc_t *desc, ze_physical_mem_handle_t *handle)
{
    if (!desc || !handle)
        return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
    if (!context || !(device || (desc->flags & PHYSICAL_MEMORY_ON_HOST)))
        return ZE_RESULT_ERROR_INVALID_NULL_HANDLE;
    if (!device && !release_has(HAS_HOST_MEMORY)) {
        sim_say("this release has no host memory, and needs a device; Intel's driver crashes here, "
                "too");
        abort();
    }
    const ze_result_t fault = sim_receive(NULL, desc->size);
    return sim_unlock(fault ? fault : create_locked(device, desc, handle));
}

/* Intel's driver says yes to a handle that it does not know, and to one that is still mapped. */
ENTRY(ze_physical_mem, Destroy, ze_context_handle_t context, ze_physical_mem_handle_t handle)
{
    if (!context)
        return ZE_RESULT_ERROR_INVALID_NULL_HANDLE;
    sim_receive(NULL, 0);
    struct physical *physical = physical_find(handle);
    if (physical) {
        interval_remove(&physicals, &physical->handle);
        if (physical->device)
            cards_give_back(physical->device, physical->backing.size);
        sim_state.physicals--;
        sim_state.physical_bytes -= physical->backing.size;
        backing_release(&physical->backing);
        physical->destroyed = true;
        if (physical->map_count == 0)
            free(physical);
    }
    return sim_unlock(ZE_RESULT_SUCCESS);
}

static ze_result_t get_properties(ze_context_handle_t context, ze_physical_mem_handle_t handle,
                                  struct physical_properties *properties)
{
    sim_lock();
    const struct physical *physical = physical_find(handle);
    if (!physical)
        return sim_unlock(ZE_RESULT_ERROR_INVALID_ARGUMENT);
    properties->id = (uintptr_t)handle;
    properties->size = physical->backing.size;
    return sim_unlock(backing_export(&physical->backing, properties->next));
}

LATER(ze_physical_mem, Destroy, 1, 15, get_properties)
