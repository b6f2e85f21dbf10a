/* A thread that faults in a kernel stops for good, and that may be the runner. So a second thread,
 * the watcher, is there to tell of it. It also keeps the time for a kernel that does not end. */
#include "sim/runner.h"

#include "sim/engine.h"
#include "sim/profile.h"
#include "sim/signals.h"

#include <pthread.h>
#include <semaphore.h>
#include <time.h>

/* An engine keeps a whole group's private variables on the stack. */
#define STACK_SIZE (64 * MIB)

static sem_t has_work, has_fault;
static struct launch *current;
static run_end_function *tell_end;
static _Atomic(run_tick_function *) tick;
static atomic_bool has_ended; /* whichever thread sets it tells of the end */
static struct run_outcome fault;

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

static void on_fault(const void *address, bool is_write)
{
    if (atomic_exchange(&has_ended, true))
        return;
    fault = (struct run_outcome){.has_faulted = true, .address = address, .is_write = is_write};
    sem_post(&has_fault);
}

static bool faults_within_a_second(void)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec++;
    return sem_timedwait(&has_fault, &until) == 0;
}

static void *watch(void *unused)
{
    while (!faults_within_a_second())
        if (tick && !has_ended)
            tick();
    /* In a process that is exiting, the fault may come of the engine's own teardown. */
    if (!engine_absence())
        tell_end(&fault);
    return NULL;
}

static void *run(void *unused)
{
    for (;;) {
        wait_for(&has_work);
        char bytes[256];
        struct text failure = text_over(bytes, sizeof bytes);
        signals_catch_faults(on_fault);
        const bool ran = launch_run(current, &failure);
        if (atomic_exchange(&has_ended, true))
            return NULL;
        signals_catch_faults(NULL);
        tell_end(&(struct run_outcome){.failure = ran ? NULL : failure.data});
    }
}

static bool start_thread(void *(*function)(void *))
{
    pthread_t thread;
    pthread_attr_t attributes;
    const sigset_t blocked = signals_all_but_faults();
    sigset_t before;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    const bool started = pthread_create(&thread, &attributes, function, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

bool runner_start(struct launch *launch, run_end_function *on_end, run_tick_function *on_tick)
{
    static bool has_watcher, has_runner;
    if (!has_watcher)
        has_watcher = sem_init(&has_fault, 0, 0) == 0 && start_thread(watch);
    if (has_watcher && !has_runner)
        has_runner = sem_init(&has_work, 0, 0) == 0 && start_thread(run);
    if (!has_runner)
        return false;
    current = launch;
    tell_end = on_end;
    tick = on_tick;
    has_ended = false;
    sem_post(&has_work);
    return true;
}
