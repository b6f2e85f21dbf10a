/* The calls that look at memory without changing it. They are not recorded. Where the fix has grown
 * or cut a chunk, they show the program the one object and the one map that it asked for. */
#include "live/observe.h"

/* What the fix has made of a map. `extent.seq` is 0 for any other address. */
struct fixed_map {
    struct extent extent;
    struct cut cut;
};

/* Our own calls can come back through us, by way of a static loader or another preload. */
static struct fixed_map fixed_map_at(const void *address)
{
    struct fixed_map found = {0};
    if (calls_in_flight == ALL_CALLS || !state_has_fixes || state_is_held())
        return found;
    state_lock();
    const struct span span = {0, (uintptr_t)address, (uintptr_t)address + 1};
    const struct ledger_entry *map = ledger_next_fixed_map(&state_core.ledger, NULL, span);
    if (map)
        found = (struct fixed_map){map->extent, map->map.cut};
    state_unlock();
    return found;
}

static bool is_in_pieces(const struct fixed_map *map)
{
    return map->cut.of[PIECE_BODY] != map->extent.sent_size;
}

/* The address to ask the driver about. Padding is no memory of the program's, so for that it gets
 * one that it does not know either; and the first piece speaks for a whole chunk. */
static const void *address_to_ask(const void *address, const struct fixed_map *map)
{
    static const char foreign;
    if (!map->extent.seq)
        return address;
    return (uintptr_t)address < extent_end(&map->extent) ? (const void *)map->extent.address
                                                         : &foreign;
}

/* Gives the size that the program asked for, if the driver was asked for another; else 0. With
 * `is_shared` the object stays whole from now on. `*is_split` says if it is too late. */
static size_t look_at_object(ze_physical_mem_handle_t handle, bool is_shared, bool *is_split)
{
    *is_split = false;
    if (!(state_core.fix & FIX_GROW) || state_is_held())
        return 0;
    state_lock();
    struct ledger_entry *physical = ledger_physical(&state_core.ledger, handle);
    size_t size = 0;
    if (physical) {
        *is_split = physical_is_split(physical);
        physical->extent.is_shared |= is_shared && !*is_split;
        size = physical->extent.sent_size != physical->extent.size ? physical->extent.size : 0;
    }
    state_unlock();
    return size;
}

/* Fails the call with a finding. */
COLD static ze_result_t refuse_to_share(INTERCEPTION, enum call_id id, ze_context_handle_t context,
                                        const void *address, ze_physical_mem_handle_t physical)
{
    OBSERVE(.id = id, .context = context, .address = (uintptr_t)address, .physical = physical);
    while (observe_sends(&watch))
        call->result = ZE_RESULT_ERROR_INVALID_ARGUMENT;
    return observe_end(&watch);
}

/* Intel's driver takes the handle of a physical object in place of an address. */
static bool cannot_be_shared(const void *address)
{
    const struct fixed_map map = fixed_map_at(address);
    bool is_split;
    look_at_object((ze_physical_mem_handle_t)(uintptr_t)address, true, &is_split);
    return is_split || is_in_pieces(&map);
}

INTERCEPT(zeMemGetIpcHandle, ze_context_handle_t context, const void *address,
          ze_ipc_mem_handle_t *handle)
{
    return cannot_be_shared(address)
               ? refuse_to_share(loader, caller, CALL_IPC_HANDLE, context, address, NULL)
               : REAL(loader, zeMemGetIpcHandle)(context, address, handle);
}

INTERCEPT(zeMemGetIpcHandleWithProperties, ze_context_handle_t context, const void *address,
          void *next, ze_ipc_mem_handle_t *handle)
{
    return cannot_be_shared(address)
               ? refuse_to_share(loader, caller, CALL_IPC_HANDLE_WITH, context, address, NULL)
               : REAL(loader, zeMemGetIpcHandleWithProperties)(context, address, next, handle);
}

INTERCEPT(zeMemGetAllocProperties, ze_context_handle_t context, const void *address,
          ze_memory_allocation_properties_t *properties, ze_device_handle_t *device)
{
    const struct fixed_map map = fixed_map_at(address);
    if (is_in_pieces(&map) && properties &&
        chain_find(properties->pNext, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD))
        return refuse_to_share(loader, caller, CALL_ALLOC_PROPERTIES, context, address, NULL);
    return REAL(loader, zeMemGetAllocProperties)(context, address_to_ask(address, &map), properties,
                                                 device);
}

INTERCEPT(zeMemGetAddressRange, ze_context_handle_t context, const void *address, void **base,
          size_t *size)
{
    const struct fixed_map map = fixed_map_at(address);
    const ze_result_t result =
        REAL(loader, zeMemGetAddressRange)(context, address_to_ask(address, &map), base, size);
    if (result == ZE_RESULT_SUCCESS && map.extent.seq && size)
        *size = map.extent.size;
    return result;
}

INTERCEPT(zePhysicalMemGetProperties, ze_context_handle_t context,
          ze_physical_mem_handle_t physical, struct _ze_physical_mem_properties_t *properties)
{
    struct physical_properties *members = (void *)properties;
    const bool exports =
        members && chain_find(members->next, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD);
    bool is_split;
    const size_t size = look_at_object(physical, exports, &is_split);
    if (exports && is_split)
        return refuse_to_share(loader, caller, CALL_PHYSICAL_PROPERTIES, context, NULL, physical);
    const ze_result_t result =
        REAL(loader, zePhysicalMemGetProperties)(context, physical, properties);
    if (result == ZE_RESULT_SUCCESS && members && size)
        members->size = size;
    return result;
}

ze_result_t inquiry_send_to_each_piece(ze_pfnContextEvictMemory_t send, ze_context_handle_t context,
                                       ze_device_handle_t device, void *address, size_t size)
{
    const struct fixed_map map = fixed_map_at(address);
    const uint64_t end = add_saturating((uintptr_t)address, size);
    if (!is_in_pieces(&map) || !size || end > extent_end(&map.extent))
        return send(context, device, address, size);
    ze_result_t result = ZE_RESULT_SUCCESS;
    uintptr_t seam = map.extent.address;
    for (enum piece piece = 0; piece < PIECE_COUNT && result == ZE_RESULT_SUCCESS; piece++) {
        const uintptr_t from = max_u64(seam, (uintptr_t)address);
        seam += map.cut.of[piece];
        if (from < min_u64(seam, end))
            result = send(context, device, (void *)from, min_u64(seam, end) - from);
    }
    return result;
}
