/* The hook behind pthread_atfork. fork runs the earliest handler last, and the state lock must be
 * the last that it takes, since a thread may call us while it holds any other. But the constructors
 * of the program's libraries run before ours, so ours is put ahead of the first that comes. */
#include "common/base/macros.h"
#include "live/session.h"
#include "os/guest.h"
#include "os/plain_lookup.h"
#include "os/symbols.h"

#include <stdatomic.h>

#define REGISTER_ATFORK "__register_atfork"

typedef int register_function(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                              void *module);

EXPORT register_function register_atfork __asm__(REGISTER_ATFORK);

int register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *module)
{
    static _Atomic(void *) next;
    if (!next)
        next = symbols_find_next(REGISTER_ATFORK);
    if (!next) /* we were opened late, and libc comes before us */
        next = lookup_plain(RTLD_NEXT, REGISTER_ATFORK);
    session_guard_fork();
    return AS_FUNCTION(register_function *, next)(prepare, parent, child, module);
}
