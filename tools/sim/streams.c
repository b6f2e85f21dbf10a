#include "sim/streams.h"

#include "common/base/numbers.h"
#include "sim/launch.h"
#include "sim/lock.h"
#include "sim/notices.h"
#include "sim/runner.h"
#include "sim/transfer.h"
#include "sim/virtual.h"

#include <stdlib.h>
#include <unistd.h>

/* A submitting call waits for its kernels, so that launches do not pile up. But a kernel may be
 * waiting for the host, so one that has run for this long is left to run in the background. */
#define PATIENCE_NS 1000000000

/* A kernel that waits for what cannot run beside it looks like any slow one, so both are named. */
#define SUSPICION_SECONDS 5

static struct stream *blocked;

static struct {
    bool is_free;
    struct launch *launch;
    struct stream *stream; /* whose next command it is; NULL if that has been retired */
    uint64_t since_ns;
    struct run_outcome fault;
    void (*when_free)(void);
} runner = {.is_free = true};

bool commands_add(struct commands *commands, const struct command *command)
{
    if (commands->count == commands->capacity) {
        const size_t capacity = 2 * commands->capacity + 8;
        struct command *items = realloc(commands->items, capacity * sizeof *items);
        if (!items)
            return false;
        commands->items = items;
        commands->capacity = capacity;
    }
    commands->items[commands->count++] = *command;
    if (command->launch)
        launch_hold(command->launch);
    return true;
}

void commands_clear(struct commands *commands)
{
    for (size_t i = 0; i < commands->count; i++)
        if (commands->items[i].launch)
            launch_release(commands->items[i].launch);
    commands->count = 0;
}

static void run_all_that_can(void);

static void tell_of_fault(void)
{
    notice_bad_access(runner.launch->routine, runner.fault.address, runner.fault.is_write);
}

/* A thread of the program's is to tell of a fault, since its stack leads to the program's own line.
 * This is for when none asks. */
static void tell_of_fault_at_last(void)
{
    sleep(1);
    sim_lock();
    sim_unlock(sim_device_status());
}

static void on_kernel_end(const struct run_outcome *outcome)
{
    sim_lock();
    if (outcome->failure)
        notice_skipped_kernel(runner.launch->routine, outcome->failure);
    if (outcome->has_faulted) {
        /* The rest of the kernel may still be running, so the runner is never free again. */
        runner.fault = *outcome;
        sim_lose_device(tell_of_fault);
    } else {
        launch_release(runner.launch);
        runner.is_free = true;
    }
    if (runner.stream)
        runner.stream->done++;
    runner.stream = NULL;
    run_all_that_can();
    if (runner.is_free && runner.when_free)
        runner.when_free();
    sim_unlock(ZE_RESULT_SUCCESS);
    if (outcome->has_faulted)
        tell_of_fault_at_last();
}

static void name_slow_kernel(void)
{
    sim_lock();
    const uint64_t seconds = subtract_to_zero(sim_clock_ns(), runner.since_ns) / 1000000000;
    if (!runner.is_free && seconds >= SUSPICION_SECONDS)
        notice_slow_kernel(runner.launch->routine, SUSPICION_SECONDS);
    sim_unlock(ZE_RESULT_SUCCESS);
}

/* True if the launch is skipped. Otherwise the stream goes on when the kernel has ended. */
static bool start_or_skip(struct stream *stream, struct launch *launch)
{
    const char *obstacle = launch_obstacle(launch);
    if (!obstacle && virtual_has_high_range())
        obstacle = "the program has reserved addresses above those that a CPU can reach";
    if (!obstacle && !runner.is_free)
        return false;
    if (!obstacle && !runner_start(launch, on_kernel_end, name_slow_kernel))
        obstacle = "no thread could be started for it";
    if (obstacle) {
        notice_skipped_kernel(launch->routine, obstacle);
        return true;
    }
    if (launch_has_cut_sub_groups(launch))
        notice_cut_sub_groups(launch->routine);
    launch_hold(launch);
    runner.is_free = false;
    runner.launch = launch;
    runner.stream = stream;
    runner.since_ns = sim_clock_ns();
    return false;
}

/* False when the command has to wait. A lost device drops what is left. */
static bool execute(struct stream *stream, const struct command *command)
{
    const uint64_t now = sim_clock_ns();
    if (stream == runner.stream)
        return false;
    if (sim_device_is_lost())
        return true;
    switch (command->kind) {
    case COMMAND_WAIT:
        return command->signal->is_set;
    case COMMAND_KERNEL:
        return start_or_skip(stream, command->launch);
    case COMMAND_SIGNAL:
    case COMMAND_RESET:
        *command->signal = (struct signal){command->kind == COMMAND_SIGNAL, now};
        break;
    case COMMAND_TIMESTAMP:
        transfer_copy(command->target, (const char *)&now, sizeof now);
        break;
    case COMMAND_COPY:
        transfer_copy(command->target, command->source, command->size);
        break;
    case COMMAND_FILL:
        transfer_fill(command->target, command->size, command->pattern, command->pattern_size);
        break;
    }
    return true;
}

static void run_all_that_can(void)
{
    for (struct stream **link = &blocked; *link;) {
        struct stream *stream = *link;
        struct commands *pending = &stream->pending;
        const size_t before = stream->done;
        while (stream->done < pending->count && execute(stream, &pending->items[stream->done]))
            stream->done++;
        const bool advanced = stream->done > before;
        stream->is_idle = stream->done == pending->count;
        stream->is_at_rest = stream->is_idle || pending->items[stream->done].kind == COMMAND_WAIT;
        if (stream->is_idle) {
            commands_clear(pending);
            stream->done = 0;
            *link = stream->next_blocked;
        } else {
            link = &stream->next_blocked;
        }
        if (advanced)
            link = &blocked; /* it may have signalled what an earlier stream waits for */
    }
    sim_wake();
}

ze_result_t streams_submit(struct stream *stream, const struct command *commands, size_t count)
{
    if (stream->is_idle) {
        stream->is_idle = false;
        stream->next_blocked = blocked;
        blocked = stream;
    }
    for (size_t i = 0; i < count; i++)
        if (!commands_add(&stream->pending, &commands[i]))
            return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    run_all_that_can();
    if (!stream->is_at_rest)
        sim_wait(&stream->is_at_rest,
                 subtract_to_zero(runner.since_ns + PATIENCE_NS, sim_clock_ns()));
    return sim_device_status();
}

void streams_set(struct signal *signal)
{
    *signal = (struct signal){true, sim_clock_ns()};
    run_all_that_can();
}

void streams_retire(struct stream *stream)
{
    sim_wait(&stream->is_at_rest, UINT64_MAX);
    if (runner.stream == stream)
        runner.stream = NULL;
    stream->done = stream->pending.count;
    run_all_that_can();
    free(stream->pending.items);
}

void streams_between_kernels(void (*chore)(void))
{
    runner.when_free = chore;
    if (runner.is_free)
        chore();
}

ze_result_t streams_wait_for_kernels(void)
{
    return sim_wait(&runner.is_free, UINT64_MAX);
}

void streams_forget_kernel(void)
{
    runner.is_free = true;
    runner.stream = NULL;
    for (struct stream *stream = blocked; stream; stream = stream->next_blocked)
        stream->is_at_rest = true;
}
