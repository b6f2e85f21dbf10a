/* An ordinary allocation's free. It is refunded to its account, and recorded only where it is given
 * a mapped address. */
#include "live/clues.h"
#include "live/intercept.h"
#include "live/session.h"
#include "live/state.h"
#include "live/statements.h"
#include "live/thread.h"
#include "live/watch.h"

/* Before the driver, which may hand the address to another thread at once. Returns whether the
 * address is a mapped one, which must not be freed so. */
static bool refund(const void *address, struct freed *freed)
{
    freed->account = NULL;
    if (state_is_held() || !session_is_active())
        return false;
    state_lock();
    *freed =
        allocations_free(&state.ledger.allocations, &state.ledger.accounts, (uintptr_t)address);
    const bool is_mapped =
        !freed->account && ledger_next_map(&state.ledger, NULL, span_of(0, (uintptr_t)address, 1));
    struct statement *statements = statements_take(freed->account);
    state_unlock();
    statements_write(statements);
    return is_mapped;
}

/* The memory is still held. After the loader's teardown, that is not the program's doing. */
COLD static ze_result_t undo_refund(enum call_id id, const struct freed *freed, ze_result_t result)
{
    if (freed->account && result != ZE_RESULT_ERROR_UNINITIALIZED) {
        state_lock();
        allocations_restore(&state.ledger.allocations, &state.ledger.accounts, freed);
        struct statement *statements = statements_take(freed->account);
        state_unlock();
        statements_write(statements);
    }
    return clues_note_result(id, result);
}

/* `desc` is for zeMemFreeExt. */
static ze_result_t send(const struct loader *loader, enum call_id id, ze_context_handle_t context,
                        const ze_memory_free_ext_desc_t *desc, void *address)
{
    return id == CALL_MEM_FREE ? REAL(loader, zeMemFree)(context, address)
                               : REAL(loader, zeMemFreeExt)(context, desc, address);
}

COLD static ze_result_t free_mapped(const struct loader *loader, const void *caller,
                                    enum call_id id, ze_context_handle_t context,
                                    const ze_memory_free_ext_desc_t *desc, void *address)
{
    struct watch watch;
    watch.step.call = (struct call){id, .context = context, .address = (uintptr_t)address};
    if (!watch_begin(&watch, loader, caller))
        return send(loader, id, context, desc, address);
    watch.step.outcome.result = send(loader, id, context, desc, address);
    return watch_end(&watch);
}

HOT NOINLINE static ze_result_t free_counted(const struct loader *loader, const void *caller,
                                             enum call_id id, ze_context_handle_t context,
                                             const ze_memory_free_ext_desc_t *desc, void *address)
{
    struct freed freed;
    if (refund(address, &freed))
        return free_mapped(loader, caller, id, context, desc, address);
    const ze_result_t result = send(loader, id, context, desc, address);
    return result == ZE_RESULT_SUCCESS ? result : undo_refund(id, &freed, result);
}

THIN_INTERCEPT(zeMemFree, ze_context_handle_t context, void *address)
{
    return ordinary_calls_are_ignored()
               ? REAL(loader, zeMemFree)(context, address)
               : free_counted(loader, caller, CALL_MEM_FREE, context, NULL, address);
}

INTERCEPT(zeMemFreeExt, ze_context_handle_t context, const ze_memory_free_ext_desc_t *desc,
          void *address)
{
    return ordinary_calls_are_ignored()
               ? REAL(loader, zeMemFreeExt)(context, desc, address)
               : free_counted(loader, caller, CALL_MEM_FREE_EXT, context, desc, address);
}
