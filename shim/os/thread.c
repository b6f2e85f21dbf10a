#include "os/thread.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

_Atomic(enum lock_state) state_lock_word;
static THREAD_LOCAL unsigned known_id;

_Static_assert(sizeof state_lock_word == 4, "a futex is 32 bits");

static void futex(int operation, int value)
{
    const int saved_errno = errno;
    syscall(SYS_futex, &state_lock_word, operation, value, NULL);
    errno = saved_errno;
}

void state_lock_wait(void)
{
    while (atomic_exchange(&state_lock_word, LOCK_AWAITED) != LOCK_FREE)
        futex(FUTEX_WAIT_PRIVATE, LOCK_AWAITED);
}

void state_lock_wake(void)
{
    futex(FUTEX_WAKE_PRIVATE, 1);
}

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
