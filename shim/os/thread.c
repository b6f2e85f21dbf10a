/* Thread-local storage that suits a guest. */
#include "os/os.h"

#include <sys/syscall.h>

static THREAD_LOCAL unsigned known_id;

unsigned thread_id(void)
{
    if (!known_id)
        known_id = (unsigned)syscall(SYS_gettid);
    return known_id;
}

void thread_after_fork(void)
{
    known_id = 0;
}
