/* The calls that look at memory without changing it. They are not recorded, but leave clues. */
#include "live/clues.h"
#include "live/intercept.h"
#include "live/session.h"
#include "live/state.h"
#include "live/thread.h"
#include "patch/hide.h"

static bool may_meet_padding(enum call_id id, const void *caller)
{
    return state.has_padding && thread_may_handle(id, caller);
}

INTERCEPT(zeMemGetAddressRange, ze_context_handle_t context, const void *address, void **base,
          size_t *size)
{
    if (!may_meet_padding(CALL_ADDRESS_RANGE, caller))
        return clues_note_result(CALL_ADDRESS_RANGE,
                                 REAL(loader, zeMemGetAddressRange)(context, address, base, size));
    const struct patch patch = state_patch(loader);
    return clues_note_result(CALL_ADDRESS_RANGE,
                             patch_address_range(&patch, context, address, base, size));
}

/* Drivers before 25.31 say so of every map, and libraries then take it for host memory. */
static void note_unknown_type(const void *address)
{
    if (!session_has_reached(STAGE_CALLING) || state_is_held())
        return;
    const struct span span = span_of(0, (uintptr_t)address, 1);
    state_lock();
    const struct ledger_entry *map = ledger_next_map(&state.ledger, NULL, span);
    const bool is_mapped = map && extent_meets(&map->extent, span);
    state_unlock();
    if (is_mapped)
        clues_note((struct clue){CLUE_TYPE_UNKNOWN, CALL_ALLOC_PROPERTIES, ZE_RESULT_SUCCESS});
}

INTERCEPT(zeMemGetAllocProperties, ze_context_handle_t context, const void *address,
          ze_memory_allocation_properties_t *properties, ze_device_handle_t *device)
{
    ze_result_t result;
    if (may_meet_padding(CALL_ALLOC_PROPERTIES, caller)) {
        const struct patch patch = state_patch(loader);
        result = patch_allocation_properties(&patch, context, address, properties, device);
    } else {
        result = REAL(loader, zeMemGetAllocProperties)(context, address, properties, device);
    }
    if (result == ZE_RESULT_SUCCESS && properties && properties->type == ZE_MEMORY_TYPE_UNKNOWN)
        note_unknown_type(address);
    return clues_note_result(CALL_ALLOC_PROPERTIES, result);
}

INTERCEPT(zePhysicalMemGetProperties, ze_context_handle_t context,
          ze_physical_mem_handle_t physical, struct _ze_physical_mem_properties_t *properties)
{
    if (!may_meet_padding(CALL_PHYSICAL_PROPERTIES, caller))
        return clues_note_result(CALL_PHYSICAL_PROPERTIES, REAL(loader, zePhysicalMemGetProperties)(
                                                               context, physical, properties));
    const struct patch patch = state_patch(loader);
    return clues_note_result(CALL_PHYSICAL_PROPERTIES,
                             patch_physical_properties(&patch, context, physical, properties));
}
