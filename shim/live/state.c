/* What the library knows of its process, and the lock on it. */
#include "live/live.h"

#include <linux/futex.h>
#include <signal.h>
#include <sys/syscall.h>

struct core state_core;

/* A futex, since every ordinary allocation takes it, and a host can replace pthread's mutex. */
static _Atomic enum {
    UNLOCKED,
    LOCKED,
    AWAITED
} lock;
static THREAD_LOCAL volatile sig_atomic_t depth;
static _Atomic uint64_t mapped_start = UINT64_MAX, mapped_end;
static atomic_bool has_fixes;

COLD static void futex(int operation, int value)
{
    const int saved_errno = errno;
    syscall(SYS_futex, &lock, operation, value, NULL, NULL, 0);
    errno = saved_errno;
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

void state_widen_mapped(const struct call *map)
{
    if (map->address < mapped_start)
        mapped_start = map->address;
    mapped_end = max_u64(mapped_end, call_span(map, max_u64(map->size, map->legal_size)).end);
}

bool state_may_be_mapped(uintptr_t address)
{
    return address >= mapped_start && address < mapped_end;
}

void state_note_fix(void)
{
    has_fixes = true;
}

bool state_has_fixes(void)
{
    return has_fixes && !state_is_held();
}
