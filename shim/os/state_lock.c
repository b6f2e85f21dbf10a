/* The state lock, on a futex. */
#include "os/state_lock.h"
#include "common/base/macros.h"
#include "os/guest.h"

#include <linux/futex.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A futex, since every ordinary allocation takes it, and a host can replace pthread's mutex. */
static atomic_int is_locked, waiters;
static THREAD_LOCAL volatile sig_atomic_t depth;

/* Unlocking is a plain store, which halves the cost of a call. It can miss a thread that is just
 * going to sleep, so that wakes by itself after a moment. */
COLD static void futex(int operation)
{
    KEEP_ERRNO;
    waiters += operation == FUTEX_WAIT_PRIVATE;
    syscall(SYS_futex, &is_locked, operation, 1, &(struct timespec){.tv_nsec = 200000}, NULL, 0);
    waiters -= operation == FUTEX_WAIT_PRIVATE;
}

void state_lock(void)
{
    if (depth++ == 0)
        while (atomic_exchange_explicit(&is_locked, 1, memory_order_acquire))
            futex(FUTEX_WAIT_PRIVATE);
}

void state_unlock(void)
{
    if (depth == 1) {
        atomic_store_explicit(&is_locked, 0, memory_order_release);
        if (waiters)
            futex(FUTEX_WAKE_PRIVATE);
    }
    depth--;
}

void state_lock_after_fork(void)
{
    waiters = 0;
    state_unlock();
}

bool state_is_held(void)
{
    return depth != 0;
}
