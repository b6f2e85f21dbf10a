/* The state lock, on a futex, since a host can replace pthread's mutex. */
#include "os/state_lock.h"
#include "common/base/macros.h"
#include "os/guest.h"

#include <linux/futex.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    UNLOCKED,
    LOCKED,
    AWAITED /* it is locked, and a thread may be asleep on it */
};

static atomic_int word;
static THREAD_LOCAL volatile sig_atomic_t depth;

COLD static void futex(int operation, int value)
{
    KEEP_ERRNO;
    syscall(SYS_futex, &word, operation, value, NULL, NULL, 0);
}

COLD static void wait_for_lock(void)
{
    while (atomic_exchange_explicit(&word, AWAITED, memory_order_acquire) != UNLOCKED)
        futex(FUTEX_WAIT_PRIVATE, AWAITED);
}

void state_lock(void)
{
    int expected = UNLOCKED;
    if (depth++ == 0 && !atomic_compare_exchange_strong_explicit(
                            &word, &expected, LOCKED, memory_order_acquire, memory_order_relaxed))
        wait_for_lock();
}

void state_unlock(void)
{
    if (depth == 1 && atomic_exchange_explicit(&word, UNLOCKED, memory_order_release) == AWAITED)
        futex(FUTEX_WAKE_PRIVATE, 1);
    depth--;
}

bool state_is_held(void)
{
    return depth != 0;
}
