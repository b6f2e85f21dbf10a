#include "sim/lock.h"

#include "common/base/numbers.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static _Thread_local volatile sig_atomic_t depth;
static bool is_lost;
static void (*tell_of_loss)(void);

void sim_lock(void)
{
    if (depth++ == 0)
        pthread_mutex_lock(&mutex);
}

ze_result_t sim_unlock(ze_result_t result)
{
    if (depth == 1)
        pthread_mutex_unlock(&mutex);
    depth--;
    return result;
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
    while (!*done && !is_lost)
        if (timeout_ns == 0 || pthread_cond_timedwait(&progress, &mutex, &until) == ETIMEDOUT)
            return ZE_RESULT_NOT_READY;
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
