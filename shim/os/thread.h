/* Thread-local storage and locks that suit a guest. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

/* Initial-exec: an access neither allocates nor calls into the dynamic linker. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* Guards what the library knows: the ledger, contexts and queries. It is held for bookkeeping
 * only, never across a call to the driver, the dynamic linker or the output. */
enum lock_state {
    LOCK_FREE,
    LOCK_HELD,
    LOCK_AWAITED
};
extern _Atomic(enum lock_state) state_lock_word;
void state_lock_wait(void);
void state_lock_wake(void);

/* A futex of our own, so that taking it needs no call into libc. */
static inline void state_lock(void)
{
    enum lock_state expected = LOCK_FREE;
    if (!atomic_compare_exchange_strong(&state_lock_word, &expected, LOCK_HELD))
        state_lock_wait();
}

static inline void state_unlock(void)
{
    if (atomic_exchange(&state_lock_word, LOCK_FREE) == LOCK_AWAITED)
        state_lock_wake();
}

/* The kernel's id of the calling thread. */
unsigned thread_id(void);
void thread_after_fork(void);
