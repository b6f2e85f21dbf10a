/* The hook behind pthread_atfork. The constructors of the program's libraries run before ours, so
 * our handlers go in ahead of the first that comes. The file is built uninstrumented. */
#include "common/base/macros.h"
#include "live/session.h"
#include "os/atfork.h"

EXPORT atfork_function register_atfork __asm__(REGISTER_ATFORK);

int register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *module)
{
    return atfork_guard_state(session_after_fork)(prepare, parent, child, module);
}
