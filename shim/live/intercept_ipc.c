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

/* MPICH and Intel SHMEM share memory through this extension, which they get from each driver. */
typedef ze_result_t get_handles_function(ze_context_handle_t context, const void *address,
                                         uint32_t *count, ze_ipc_mem_handle_t *handles);

/* A process can have two of Intel's drivers: the current one, and the legacy one. */
static _Atomic(void *) real_get_handles[2];

static ze_result_t get_handles(size_t slot, const void *caller, ze_context_handle_t context,
                               const void *address, uint32_t *count, ze_ipc_mem_handle_t *handles)
{
    void *real = real_get_handles[slot];
    const ze_result_t result =
        AS_FUNCTION(get_handles_function *, real)(context, address, count, handles);
    /* Without room for the handles, the caller only asks how many there are. */
    return handles && result == ZE_RESULT_SUCCESS
               ? note_sharing(CALL_IPC_HANDLE, caller, address, result)
               : result;
}

static ze_result_t get_handles_0(ze_context_handle_t context, const void *address, uint32_t *count,
                                 ze_ipc_mem_handle_t *handles)
{
    return get_handles(0, CALLER, context, address, count, handles);
}

static ze_result_t get_handles_1(ze_context_handle_t context, const void *address, uint32_t *count,
                                 ze_ipc_mem_handle_t *handles)
{
    return get_handles(1, CALLER, context, address, count, handles);
}

/* Gives `real` itself where no slot is left, or where it is a wrapper already. */
static void *wrapper_for(void *real)
{
    void *const wrappers[] = {AS_POINTER(get_handles_0), AS_POINTER(get_handles_1)};
    for (size_t slot = 0; slot < COUNT_OF(wrappers) && real != wrappers[slot]; slot++) {
        void *taken = NULL;
        if (atomic_compare_exchange_strong(&real_get_handles[slot], &taken, real) || taken == real)
            return wrappers[slot];
    }
    return real;
}

INTERCEPT(zeDriverGetExtensionFunctionAddress, ze_driver_handle_t driver, const char *name,
          void **function)
{
    const ze_result_t result =
        REAL(loader, zeDriverGetExtensionFunctionAddress)(driver, name, function);
    const bool is_ours = result == ZE_RESULT_SUCCESS && name && function && *function &&
                         strcmp(name, "zexMemGetIpcHandles") == 0;
    if (is_ours && thread_may_count(CALL_EXTENSION, caller))
        *function = wrapper_for(*function);
    return result;
}
