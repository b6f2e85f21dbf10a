/* Sharing memory between processes. It is not recorded, but what is freed while it is shared may
 * stay on the card, and a failure is a clue. */
#include "live/clues.h"
#include "live/intercept.h"
#include "live/state.h"
#include "live/thread.h"

static ze_result_t note_sharing(enum call_id id, const void *caller, const void *address,
                                ze_result_t result)
{
    if (result == ZE_RESULT_SUCCESS && thread_may_count(id, caller)) {
        state_lock();
        allocations_set_shared(&state.ledger.allocations, (uintptr_t)address);
        state_unlock();
    }
    return clues_note_result(id, result);
}

INTERCEPT(zeMemGetIpcHandle, ze_context_handle_t context, const void *address,
          ze_ipc_mem_handle_t *handle)
{
    return note_sharing(CALL_IPC_HANDLE, caller, address,
                        REAL(loader, zeMemGetIpcHandle)(context, address, handle));
}

INTERCEPT(zeMemGetIpcHandleWithProperties, ze_context_handle_t context, const void *address,
          void *next, ze_ipc_mem_handle_t *handle)
{
    return note_sharing(
        CALL_IPC_HANDLE_WITH, caller, address,
        REAL(loader, zeMemGetIpcHandleWithProperties)(context, address, next, handle));
}

INTERCEPT(zeMemOpenIpcHandle, ze_context_handle_t context, ze_device_handle_t device,
          ze_ipc_mem_handle_t handle, ze_ipc_memory_flags_t flags, void **address)
{
    return clues_note_result(
        CALL_IPC_OPEN, REAL(loader, zeMemOpenIpcHandle)(context, device, handle, flags, address));
}

INTERCEPT(zeMemCloseIpcHandle, ze_context_handle_t context, const void *address)
{
    const bool is_handled = thread_may_count(CALL_IPC_CLOSE, caller);
    const unsigned outer = thread_passes_on(ON(IPC_CLOSE));
    const ze_result_t result = REAL(loader, zeMemCloseIpcHandle)(context, address);
    calls_in_flight = outer;
    if (result == ZE_RESULT_SUCCESS && is_handled) {
        state_lock();
        state.ledger.allocations.ipc_closes++;
        state_unlock();
    }
    return clues_note_result(CALL_IPC_CLOSE, result);
}

INTERCEPT(zeMemPutIpcHandle, ze_context_handle_t context, ze_ipc_mem_handle_t handle)
{
    return clues_note_result(CALL_IPC_PUT, REAL(loader, zeMemPutIpcHandle)(context, handle));
}
