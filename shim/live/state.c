/* What the library knows of its process, and the lock on it. */
#include "live/live.h"

#include <linux/futex.h>
#include <signal.h>
#include <sys/syscall.h>

struct core state_core;
atomic_bool state_has_fixes;

/* A futex, since every ordinary allocation takes it, and a host can replace pthread's mutex. */
static _Atomic enum {
    UNLOCKED,
    LOCKED,
    AWAITED
} lock;
static THREAD_LOCAL volatile sig_atomic_t depth;

COLD static void futex(int operation, int value)
{
    KEEP_ERRNO;
    syscall(SYS_futex, &lock, operation, value, NULL, NULL, 0);
}

void state_lock(void)
{
    if (depth++ == 0 && atomic_exchange_explicit(&lock, LOCKED, memory_order_acquire) != UNLOCKED)
        while (atomic_exchange_explicit(&lock, AWAITED, memory_order_acquire) != UNLOCKED)
            futex(FUTEX_WAIT_PRIVATE, AWAITED);
}

void state_unlock(void)
{
    if (depth == 1 && atomic_exchange_explicit(&lock, UNLOCKED, memory_order_release) == AWAITED)
        futex(FUTEX_WAKE_PRIVATE, 1);
    depth--;
}

bool state_is_held(void)
{
    return depth != 0;
}
