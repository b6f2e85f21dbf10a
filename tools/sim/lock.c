#include "sim/lock.h"

#include "common/base/numbers.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define SECOND_NS 1000000000
#define LONGEST_FORK_SECONDS 1

/* Lives on the stack of the thread that waits. */
struct waiter {
    struct waiter *next;
    sim_condition *holds;
    const void *subject;
    pthread_cond_t woken;
    bool is_met;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct waiter *waiters;
static atomic_uint arriving; /* threads that wait only for the mutex */
static _Thread_local volatile sig_atomic_t depth;
static atomic_int is_forking;            /* a futex */
static _Thread_local pid_t forking_from; /* in the thread that forks, whose handlers may call us */
static bool is_lost;
static void (*tell_of_loss)(void);

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * SECOND_NS + (uint64_t)now.tv_nsec;
}

uint64_t sim_clock_ns(void)
{
    return read_clock(CLOCK_MONOTONIC_RAW);
}

static void init_monotonic(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

static void arrive(void)
{
    if (--arriving == 0)
        sim_wake();
}

static bool sleep_until(sim_condition *holds, const void *subject, uint64_t timeout_ns)
{
    const uint64_t deadline =
        min_u64(add_saturating(read_clock(CLOCK_MONOTONIC), timeout_ns), INT64_MAX);
    const struct timespec until = {(time_t)(deadline / SECOND_NS), (long)(deadline % SECOND_NS)};
    struct waiter waiter = {.next = waiters, .holds = holds, .subject = subject};
    int cancel_state;
    /* A cancelled thread would leave the lock taken, and its waiter in the list. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    init_monotonic(&waiter.woken);
    waiters = &waiter;
    while (!waiter.is_met && pthread_cond_timedwait(&waiter.woken, &mutex, &until) != ETIMEDOUT)
        continue;
    struct waiter **link = &waiters;
    while (*link && *link != &waiter)
        link = &(*link)->next;
    if (*link)
        *link = waiter.next;
    pthread_cond_destroy(&waiter.woken);
    if (waiter.is_met)
        arrive();
    pthread_setcancelstate(cancel_state, NULL);
    return waiter.is_met;
}

void sim_wake(void)
{
    for (struct waiter *each = waiters; each; each = each->next) {
        if (!each->is_met && (is_lost || each->holds(each->subject))) {
            each->is_met = true;
            arriving++;
            pthread_cond_signal(&each->woken);
        }
    }
}

/* A fork keeps other threads out, so that its child gets the state whole. But it may be waiting, in
 * another handler, for a lock that this thread holds; so after a while the thread goes in anyway.
 */
static void let_fork_pass(void)
{
    while (is_forking && !forking_from) {
        pthread_mutex_unlock(&mutex);
        const long result = syscall(SYS_futex, &is_forking, FUTEX_WAIT_PRIVATE, true,
                                    &(struct timespec){.tv_sec = LONGEST_FORK_SECONDS});
        if (result != 0 && errno == ETIMEDOUT)
            is_forking = false;
        pthread_mutex_lock(&mutex);
    }
}

/* It takes no lock, since the fork may be a signal handler's. */
static void after_fork_in_parent(void)
{
    is_forking = false;
    forking_from = 0;
    syscall(SYS_futex, &is_forking, FUTEX_WAKE_PRIVATE, INT_MAX);
}

static void after_fork_in_child(void)
{
    is_forking = false;
    forking_from = 0;
    waiters = NULL;
    arriving = 0;
    if (!depth) /* another thread may have had it, to look at `is_forking` */
        pthread_mutex_init(&mutex, NULL);
}

void sim_lock(void)
{
    if (forking_from && forking_from != getpid()) /* a child's handler that comes before ours */
        after_fork_in_child();
    if (depth++)
        return;
    if (pthread_mutex_trylock(&mutex) != 0) {
        arriving++;
        pthread_mutex_lock(&mutex);
        arrive();
    }
    let_fork_pass();
}

bool sim_lock_is_wanted(void)
{
    return arriving != 0;
}

ze_result_t sim_unlock(ze_result_t result)
{
    if (depth == 1)
        pthread_mutex_unlock(&mutex);
    depth--;
    return result;
}

static void before_fork(void)
{
    sim_lock();
    is_forking = true;
    forking_from = getpid();
    sim_unlock(ZE_RESULT_SUCCESS);
}

void sim_guard_fork(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

bool sim_wait(sim_condition *holds, const void *subject, uint64_t timeout_ns)
{
    if (is_lost || holds(subject))
        return true;
    const bool is_met = timeout_ns && sleep_until(holds, subject, timeout_ns);
    let_fork_pass();
    return is_met;
}

void sim_lose_device(void (*tell)(void))
{
    if (!is_lost)
        tell_of_loss = tell;
    is_lost = true;
    sim_wake();
}

bool sim_device_is_lost(void)
{
    return is_lost;
}

ze_result_t sim_device_status(void)
{
    void (*tell)(void) = tell_of_loss;
    tell_of_loss = NULL;
    if (tell)
        tell();
    return is_lost ? ZE_RESULT_ERROR_DEVICE_LOST : ZE_RESULT_SUCCESS;
}
