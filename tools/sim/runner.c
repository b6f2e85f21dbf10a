/* A thread that faults in a kernel stops for good, and that may be the runner. So a second thread,
 * the watcher, is there to tell of it. It also keeps the time for a kernel that does not end. */
#include "sim/runner.h"

#include "common/base/numbers.h"
#include "sim/engine.h"
#include "sim/lock.h"
#include "sim/notices.h"
#include "sim/signals.h"
#include "sim/threads.h"

#include <pthread.h>
#include <semaphore.h>
#include <time.h>
#include <unistd.h>

/* A kernel that waits for what cannot run beside it looks like any slow one, so both are named. */
#define SUSPICION_SECONDS 5
#define PATIENCE_AT_FORK_MS 100

static struct launch *current; /* NULL while the runner is free */
static uint64_t since_ns;
static run_end_function *tell_end;
static atomic_bool is_in_engine;

static sem_t has_fault;
static atomic_bool has_ended; /* whichever thread sets it tells of the end */
static struct run_outcome fault;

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

static void name_slow_kernel(void)
{
    sim_lock();
    if (current && subtract_to_zero(sim_clock_ns(), since_ns) / 1000000000 >= SUSPICION_SECONDS)
        notice_slow_kernel(current->routine, SUSPICION_SECONDS);
    sim_unlock(ZE_RESULT_SUCCESS);
}

static void *watch(void *unused)
{
    while (!faults_within_a_second())
        name_slow_kernel();
    /* In a process that is exiting, the fault may come of the engine's own teardown. */
    if (engine_absence())
        return NULL;
    sim_lock();
    tell_end(&fault);
    sim_unlock(ZE_RESULT_SUCCESS);
    thread_tell_of_loss_at_last();
    return NULL;
}

/* False if a thread of the engine's has faulted. An engine may finish building a kernel at its
 * first launch, and install handlers then. */
static bool run_one(struct launch *launch, struct run_outcome *outcome, struct text *failure)
{
    const bool is_first = !launch->routine->built;
    if (is_first)
        signals_settle();
    signals_catch_faults(on_fault);
    has_ended = false;
    outcome->start_ns = sim_clock_ns();
    outcome->failure = launch_run(launch, failure) ? NULL : failure->data;
    if (atomic_exchange(&has_ended, true))
        return false;
    if (is_first)
        signals_settle();
    return true;
}

static bool has_work(const void *unused)
{
    return current != NULL;
}

static void *run(void *unused)
{
    sim_lock();
    while (sim_wait(has_work, NULL, UINT64_MAX) && !sim_device_is_lost()) {
        char bytes[256];
        struct text failure = text_over(bytes, sizeof bytes);
        struct run_outcome outcome = {0};
        struct launch *launch = current;
        is_in_engine = true;
        sim_unlock(ZE_RESULT_SUCCESS);
        const bool can_go_on = run_one(launch, &outcome, &failure);
        is_in_engine = false;
        if (!can_go_on)
            return NULL;
        sim_lock();
        current = NULL;
        tell_end(&outcome);
        /* Before the lock goes, so that a host which has waited finds its own handlers. */
        if (!current)
            signals_catch_faults(NULL);
    }
    sim_unlock(ZE_RESULT_SUCCESS);
    thread_tell_of_loss_at_last();
    return NULL;
}

/* An engine takes locks as a kernel starts and ends, and needs them again at a child's exit. So a
 * fork lets a short kernel end, and finds a long one well under way. */
static void before_fork(void)
{
    for (int waited_ms = 0; is_in_engine && waited_ms < PATIENCE_AT_FORK_MS; waited_ms++)
        usleep(1000);
}

static void after_fork_in_child(void)
{
    is_in_engine = false;
}

void runner_guard_fork(void)
{
    pthread_atfork(before_fork, NULL, after_fork_in_child);
}

bool runner_start(struct launch *launch, run_end_function *on_end)
{
    static bool has_watcher, has_runner;
    if (!has_watcher)
        has_watcher = sem_init(&has_fault, 0, 0) == 0 && thread_start(watch, NULL);
    if (has_watcher && !has_runner)
        has_runner = thread_start(run, NULL);
    if (!has_runner)
        return false;
    current = launch;
    since_ns = sim_clock_ns();
    tell_end = on_end;
    return true;
}
