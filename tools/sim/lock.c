#include "sim/lock.h"

#include "common/base/numbers.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum {
    LONGEST_FORK_MS = 1000
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static _Thread_local volatile sig_atomic_t depth;
static atomic_bool is_forking;
static _Thread_local pid_t forking_from; /* in the thread that forks, whose handlers may call us */
static bool is_lost;
static void (*tell_of_loss)(void);

/* A fork keeps other threads out, so that its child gets the state whole. But it may be waiting, in
 * another handler, for a lock that this thread holds; so after a while the thread goes in anyway.
 */
static void let_fork_pass(void)
{
    if (!is_forking || forking_from)
        return;
    for (int waited_ms = 0; is_forking && waited_ms < LONGEST_FORK_MS; waited_ms++) {
        pthread_mutex_unlock(&mutex);
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        pthread_mutex_lock(&mutex);
    }
    is_forking = false;
}

static void after_fork(void)
{
    is_forking = false;
    forking_from = 0;
}

static void after_fork_in_child(void)
{
    after_fork();
    if (!depth) /* another thread may have had it, to look at `is_forking` */
        pthread_mutex_init(&mutex, NULL);
}

void sim_lock(void)
{
    if (forking_from && forking_from != getpid()) /* a child's handler that comes before ours */
        after_fork_in_child();
    if (depth++)
        return;
    pthread_mutex_lock(&mutex);
    let_fork_pass();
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
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

uint64_t sim_clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

ze_result_t sim_wait(const bool *done, uint64_t timeout_ns)
{
    const uint64_t deadline = min_u64(add_saturating(sim_clock_ns(), timeout_ns), INT64_MAX);
    const struct timespec until = {(time_t)(deadline / 1000000000), (long)(deadline % 1000000000)};
    while (!*done && !is_lost) {
        if (timeout_ns == 0)
            return ZE_RESULT_NOT_READY;
        const int error = pthread_cond_timedwait(&progress, &mutex, &until);
        let_fork_pass();
        if (error == ETIMEDOUT)
            return ZE_RESULT_NOT_READY;
    }
    return sim_device_status();
}

void sim_wake(void)
{
    pthread_cond_broadcast(&progress);
}

void sim_lose_device(void (*tell)(void))
{
    is_lost = true;
    if (tell)
        tell_of_loss = tell;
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
