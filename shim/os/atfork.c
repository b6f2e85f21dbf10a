/* Sanitizers register their own handlers as they start, so the file is built uninstrumented. */
#include "os/atfork.h"
#include "common/base/macros.h"
#include "os/plain_lookup.h"
#include "os/state_lock.h"
#include "os/symbols.h"

#include <stdatomic.h>
#include <stddef.h>

static void *find_next(void)
{
    void *found = symbols_find_next(REGISTER_ATFORK);
    if (!found) /* we were opened late */
        found = lookup_plain(RTLD_NEXT, REGISTER_ATFORK);
    return found ? found : lookup_plain(RTLD_DEFAULT, REGISTER_ATFORK); /* or behind libc */
}

atfork_function *atfork_guard_state(void (*in_child)(void))
{
    static _Atomic(atfork_function *) next;
    if (!next && !atomic_exchange(&next, AS_FUNCTION(atfork_function *, find_next())))
        next(state_lock, state_unlock, in_child, NULL);
    return next;
}
