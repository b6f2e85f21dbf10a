#include "live/forward.h"

#include "common/core/settle.h"
#include "live/state.h"

static ze_result_t send_create(const struct loader *loader, const struct call *call,
                               const struct pointers *pointers, size_t size)
{
    ze_physical_mem_desc_t *desc = pointers->desc;
    ze_physical_mem_desc_t grown;
    if (desc && desc->size != size) {
        grown = *desc;
        grown.size = size;
        desc = &grown;
    }
    return REAL(loader, zePhysicalMemCreate)(call->context, call->device, desc, pointers->physical);
}

static ze_result_t send(const struct loader *loader, const struct call *call,
                        const struct pointers *pointers, uintptr_t start, size_t size)
{
    ze_context_handle_t context = call->context;
    const void *address = (const void *)start;
    switch (call->id) {
    case CALL_QUERY:
        return REAL(loader, zeVirtualMemQueryPageSize)(context, call->device, size, pointers->size);
    case CALL_RESERVE:
        return REAL(loader, zeVirtualMemReserve)(context, (const void *)call->hint, size,
                                                 pointers->address);
    case CALL_CREATE:
        return send_create(loader, call, pointers, size);
    case CALL_MAP:
        return REAL(loader, zeVirtualMemMap)(context, address, size, call->physical, call->offset,
                                             call->access);
    case CALL_UNMAP:
        return REAL(loader, zeVirtualMemUnmap)(context, address, size);
    case CALL_FREE:
        return REAL(loader, zeVirtualMemFree)(context, address, size);
    case CALL_DESTROY:
        return REAL(loader, zePhysicalMemDestroy)(context, call->physical);
    case CALL_SET_ACCESS:
        return REAL(loader, zeVirtualMemSetAccessAttribute)(context, address, size, call->access);
    case CALL_GET_ACCESS:
        return REAL(loader, zeVirtualMemGetAccessAttribute)(context, address, size,
                                                            pointers->access, pointers->size);
    case CALL_MEM_FREE:
        return REAL(loader, zeMemFree)(context, (void *)start);
    case CALL_MEM_FREE_EXT:
        return REAL(loader, zeMemFreeExt)(context, pointers->free_desc, (void *)start);
    default: /* an allocation, which comes this way only once it has been refused */
        return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    }
}

COLD static ze_result_t send_by_pieces(const struct loader *loader, struct call *call,
                                       const struct pointers *pointers)
{
    for (struct span rest = call_span(call, call->size);; rest.start++) {
        state_lock();
        const struct ledger_entry *entry = ledger_map_inside(&state_core.ledger, rest);
        const struct extent map = entry ? entry->extent : (struct extent){0};
        state_unlock();
        if (!map.seq)
            return ZE_RESULT_SUCCESS;

        call->pieces++;
        rest.start = map.address;
        const ze_result_t result = send(loader, call, pointers, map.address, map.sent_size);
        if (result != ZE_RESULT_SUCCESS)
            return result;
        if (call->id == CALL_UNMAP) { /* a later piece may fail */
            state_lock();
            settle_drop_map(&state_core.ledger, rest, map.seq);
            state_unlock();
        }
    }
}

ze_result_t forward(const struct loader *loader, struct call *call, const struct pointers *pointers)
{
    /* What the driver itself says of an address that is taken. */
    if (call->plan.withheld)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    if (call->plan.by_pieces)
        return send_by_pieces(loader, call, pointers);
    return send(loader, call, pointers, call->address, call->plan.sent_size);
}
