#include "live/pieces.h"

#include "common/core/settle.h"
#include "live/state.h"

ze_result_t pieces_send(const struct loader *loader, struct step *step)
{
    struct call *call = &step->call;
    for (struct span rest = call_span(call, call->size);; rest.start++) {
        state_lock();
        const struct ledger_entry *entry = ledger_map_inside(&state_core.ledger, rest);
        const struct extent map = entry ? entry->extent : (struct extent){0};
        state_unlock();
        if (!map.seq)
            return ZE_RESULT_SUCCESS;

        call->pieces++;
        rest.start = map.address;
        const void *address = (const void *)map.address;
        const ze_result_t result =
            call->id == CALL_UNMAP
                ? REAL(loader, zeVirtualMemUnmap)(call->context, address, map.sent_size)
                : REAL(loader, zeVirtualMemSetAccessAttribute)(call->context, address,
                                                               map.sent_size, call->access);
        if (result != ZE_RESULT_SUCCESS)
            return result;
        if (call->id == CALL_UNMAP) { /* a later piece may fail */
            state_lock();
            settle_drop_map(&state_core.ledger, rest, map.seq);
            state_unlock();
        }
    }
}
