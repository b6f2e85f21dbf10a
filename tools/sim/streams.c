#include "sim/streams.h"

#include "common/base/numbers.h"
#include "sim/cards.h"
#include "sim/engine.h"
#include "sim/notices.h"
#include "sim/runner.h"
#include "sim/threads.h"
#include "sim/virtual.h"

#include <stdlib.h>

enum {
    MOST_QUEUED = 1 << 14 /* commands of one stream, so that launches cannot fill the memory */
};

/* How many bytes a thread copies before it lets go of the lock. */
#define COPY_NOTHING 0
#define COPY_A_PIECE ((size_t)1 << 20)
#define COPY_ALL SIZE_MAX

/* At exit, kernels go on for as long as one ends in each such span. */
#define PATIENCE_AT_EXIT_NS 3000000000

struct stream {
    struct stream *next_busy;
    ze_device_handle_t device;
    struct commands queued;
    size_t done;                      /* of `queued`; those have been released */
    uint64_t start_ns, span_start_ns; /* of its next command, and of its last span */
    bool is_synchronous;
    bool is_destroyed; /* and to be freed when it is idle */
};

static struct stream *busy; /* those that have commands left */
static uint64_t next_ticket, kernels_ended;
static uint64_t first_late_ticket = UINT64_MAX; /* of kernels that come too late for the exit */
static void (*on_progress)(uint64_t oldest_ticket);
static bool has_copier, has_copies_waiting;

static struct {
    struct stream *stream; /* whose next command is with the runner; NULL if that is free */
    const struct routine *routine;
    struct run_outcome fault;
} running;

static bool is_idle(const void *stream)
{
    return ((const struct stream *)stream)->queued.count == 0;
}

static struct command *next_of(const struct stream *stream)
{
    return &stream->queued.items[stream->done];
}

static void finish_next(struct stream *stream, uint64_t start_ns)
{
    const struct command *command = next_of(stream);
    if (command->kind == COMMAND_BEGIN_SPAN)
        stream->span_start_ns = start_ns;
    if (command->done)
        mark_set(command->done,
                 command->kind == COMMAND_END_SPAN ? stream->span_start_ns : start_ns);
    command_release(command);
    struct commands *queued = &stream->queued;
    stream->done++;
    if (stream->done >= queued->count - stream->done) {
        queued->count -= stream->done;
        memmove(queued->items, next_of(stream), queued->count * sizeof *queued->items);
        stream->done = 0;
    }
}

static const char *obstacle_to(const struct command *kernel)
{
    const char *obstacle = launch_obstacle(kernel->launch);
    if (!obstacle && kernel->ticket >= first_late_ticket)
        return ENGINE_EXITING;
    if (!obstacle && virtual_has_high_range())
        return "the program has reserved addresses above those that a CPU can reach";
    return obstacle;
}

static void write_times(char *target, const struct mark *mark)
{
    const ze_kernel_timestamp_result_t times =
        mark ? mark_times(mark) : (ze_kernel_timestamp_result_t){0};
    transfer_copy(target, (const char *)&times, sizeof times);
}

/* False if the command has to wait, or is a kernel for the runner. */
static bool execute(struct command *command, size_t *budget, uint64_t now_ns)
{
    const char *obstacle;
    switch (command->kind) {
    case COMMAND_WAIT:
        return !command->subject || mark_has_reached(command->subject, command->target);
    case COMMAND_KERNEL:
        if ((obstacle = obstacle_to(command)))
            notice_skipped_kernel(command->launch->routine, obstacle);
        return obstacle != NULL;
    case COMMAND_TRANSFER:
        if (transfer_run(&command->transfer, budget))
            break;
        has_copies_waiting = true;
        return false;
    case COMMAND_RESET:
        mark_clear(command->subject);
        break;
    case COMMAND_WRITE_TIME:
        transfer_copy(command->transfer.target, (const char *)&now_ns, sizeof now_ns);
        break;
    case COMMAND_WRITE_TIMES_OF_MARK:
        write_times(command->transfer.target, command->subject);
        break;
    case COMMAND_SIGNAL:
    case COMMAND_BEGIN_SPAN:
    case COMMAND_END_SPAN:
        break;
    }
    return true;
}

/* True if any command ran. Nothing runs on a lost device. */
static bool advance_stream(struct stream *stream, size_t *budget)
{
    bool has_advanced = false;
    while (!is_idle(stream) && stream != running.stream && !sim_device_is_lost()) {
        const uint64_t now_ns = sim_clock_ns();
        struct command *command = next_of(stream);
        if (command->transfer.done == 0)
            stream->start_ns = now_ns;
        if (!execute(command, budget, now_ns))
            break;
        finish_next(stream, stream->start_ns);
        has_advanced = true;
    }
    return has_advanced;
}

static void free_stream(struct stream *stream)
{
    free(stream->queued.items);
    free(stream);
}

static void drop_idle_streams(void)
{
    for (struct stream **link = &busy, *stream; (stream = *link);) {
        if (!is_idle(stream)) {
            link = &stream->next_busy;
            continue;
        }
        *link = stream->next_busy;
        if (stream->is_destroyed)
            free_stream(stream);
    }
}

static void advance(size_t budget);

static void tell_of_fault(void)
{
    notice_bad_access(running.routine, running.fault.address, running.fault.is_write);
}

static void on_kernel_end(const struct run_outcome *outcome)
{
    struct stream *stream = running.stream;
    if (outcome->has_faulted) {
        /* The rest of the kernel may still be running, so the runner is never free again. */
        running.fault = *outcome;
        sim_lose_device(tell_of_fault);
        return;
    }
    const struct launch *launch = next_of(stream)->launch;
    if (outcome->failure)
        notice_skipped_kernel(launch->routine, outcome->failure);
    else if (launch_has_cut_sub_groups(launch))
        notice_cut_sub_groups(launch->routine);
    running.stream = NULL;
    kernels_ended++;
    finish_next(stream, outcome->start_ns);
    advance(COPY_A_PIECE);
}

static bool is_at_rest(const void *unused)
{
    return !running.stream && !has_copies_waiting;
}

static bool has_moved_on(const void *ended_before)
{
    return is_at_rest(NULL) || kernels_ended != *(const uint64_t *)ended_before;
}

/* A card would drop the kernels that are left at exit. They run here, since each may have a fault
 * to show, but one that waits for the host never ends. Those submitted from now on are skipped:
 * there may be no end to them, and the engine is about to be torn down. */
static void finish_kernels_at_exit(void)
{
    sim_lock();
    first_late_ticket = next_ticket;
    advance(COPY_ALL);
    for (bool has_given_up = false; !has_given_up && !is_at_rest(NULL) && !sim_device_is_lost();) {
        const uint64_t ended_before = kernels_ended;
        has_given_up = !sim_wait(has_moved_on, &ended_before, PATIENCE_AT_EXIT_NS);
        if (has_given_up && running.stream)
            notice_skipped_kernel(next_of(running.stream)->launch->routine,
                                  "the process exited before it had ended");
    }
    first_late_ticket = 0; /* for those that wait for an event, which may yet be set */
    sim_unlock(sim_device_status());
}

static void finish_copies_at_exit(void)
{
    sim_lock();
    advance(COPY_ALL);
    sim_unlock(sim_device_status());
}

/* True if it has skipped one instead. */
static bool start_oldest_kernel(void)
{
    static bool has_run_one;
    struct stream *oldest = NULL;
    for (struct stream *each = busy; each; each = each->next_busy)
        if (next_of(each)->kind == COMMAND_KERNEL &&
            (!oldest || next_of(each)->ticket < next_of(oldest)->ticket))
            oldest = each;
    if (!oldest || running.stream || sim_device_is_lost())
        return false;
    struct launch *launch = next_of(oldest)->launch;
    if (!runner_start(launch, on_kernel_end)) {
        notice_skipped_kernel(launch->routine, "no thread could be started for it");
        finish_next(oldest, sim_clock_ns());
        return true;
    }
    running.stream = oldest;
    running.routine = launch->routine;
    if (!has_run_one) /* now, so that it comes before the engine's own handlers */
        has_run_one = atexit(finish_kernels_at_exit) == 0;
    return false;
}

/* Between two pieces, other threads come first. */
static bool has_copy_to_make(const void *unused)
{
    return has_copies_waiting && !sim_lock_is_wanted();
}

static void *make_copies(void *unused)
{
    sim_lock();
    while (!sim_device_is_lost())
        if (sim_wait(has_copy_to_make, NULL, UINT64_MAX))
            advance(COPY_A_PIECE);
    sim_unlock(ZE_RESULT_SUCCESS);
    thread_tell_of_loss_at_last();
    return NULL;
}

static uint64_t oldest_ticket(void)
{
    uint64_t oldest = next_ticket;
    for (const struct stream *each = busy; each; each = each->next_busy)
        oldest = min_u64(oldest, next_of(each)->ticket);
    return oldest;
}

/* Runs all that can run. What is to be copied beyond `budget` bytes is left to the copier. */
static void advance(size_t budget)
{
    for (bool has_advanced = true; has_advanced;) {
        has_advanced = has_copies_waiting = false;
        for (struct stream *each = busy; each; each = each->next_busy)
            has_advanced |= advance_stream(each, &budget);
        drop_idle_streams();
        has_advanced = has_advanced || start_oldest_kernel();
    }
    if (has_copies_waiting && !has_copier) {
        has_copier = thread_start(make_copies, NULL);
        if (!has_copier || atexit(finish_copies_at_exit) != 0)
            advance(COPY_ALL);
    }
    if (on_progress)
        on_progress(oldest_ticket());
    sim_wake();
}

void streams_advance(void)
{
    advance(COPY_NOTHING);
}

static ze_result_t wait_until(sim_condition *holds, const void *subject, uint64_t timeout_ns)
{
    if (has_copies_waiting && (timeout_ns == UINT64_MAX || !has_copier))
        advance(timeout_ns == UINT64_MAX ? COPY_ALL : COPY_NOTHING);
    return sim_wait(holds, subject, timeout_ns) ? sim_device_status() : ZE_RESULT_NOT_READY;
}

struct stream *stream_create(ze_device_handle_t device, bool is_synchronous)
{
    struct stream *stream = malloc(sizeof *stream);
    if (stream)
        *stream = (struct stream){.device = device, .is_synchronous = is_synchronous};
    return stream;
}

static bool can_go_no_further(const void *stream)
{
    return is_idle(stream) || is_at_rest(NULL);
}

void stream_destroy(struct stream *stream)
{
    /* The device is at rest for a moment between two commands, too. */
    while (wait_until(can_go_no_further, stream, UINT64_MAX) == ZE_RESULT_SUCCESS &&
           !can_go_no_further(stream))
        continue;
    stream->is_destroyed = true;
    if (is_idle(stream))
        free_stream(stream);
}

static size_t backlog(const struct stream *stream)
{
    return stream->queued.count - stream->done;
}

/* A stream that waits for an event may be waiting for this very thread. */
static bool takes_more(const void *stream)
{
    return backlog(stream) <= MOST_QUEUED / 2 || next_of(stream)->kind == COMMAND_WAIT;
}

ze_result_t stream_submit(struct stream *stream, const struct command *commands, size_t count)
{
    if (sim_device_is_lost() || count == 0)
        return sim_device_status();
    if (!commands_reserve(&stream->queued, count))
        return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    if (is_idle(stream)) {
        stream->next_busy = busy;
        busy = stream;
    }
    for (size_t i = 0; i < count; i++) {
        struct command *command = commands_add(&stream->queued, &commands[i]);
        command->ticket = next_ticket++;
        command->target = command->subject ? mark_target(command->subject) : 0;
        if (command->done && command->done->counts)
            command->done->state->submitted++;
    }
    advance(stream->is_synchronous ? COPY_ALL : COPY_NOTHING);
    return ZE_RESULT_SUCCESS;
}

ze_result_t stream_keep_pace(const struct stream *stream)
{
    if (stream->is_synchronous)
        return stream_wait(stream, UINT64_MAX);
    return backlog(stream) > MOST_QUEUED ? wait_until(takes_more, stream, UINT64_MAX)
                                         : ZE_RESULT_SUCCESS;
}

/* What was submitted before a wait began. */
struct earlier_work {
    const struct stream *stream; /* or NULL for all of the device's card */
    ze_device_handle_t device;
    uint64_t ticket;
};

static bool has_run(const void *subject)
{
    const struct earlier_work *work = subject;
    for (const struct stream *each = busy; each; each = each->next_busy) {
        const bool counts =
            work->stream ? each == work->stream : cards_are_same(each->device, work->device);
        if (counts && !is_idle(each) && next_of(each)->ticket < work->ticket)
            return false;
    }
    return true;
}

ze_result_t stream_wait(const struct stream *stream, uint64_t timeout_ns)
{
    return wait_until(has_run, &(struct earlier_work){stream, NULL, next_ticket}, timeout_ns);
}

ze_result_t streams_wait_for_card(ze_device_handle_t device)
{
    return wait_until(has_run, &(struct earlier_work){NULL, device, next_ticket}, UINT64_MAX);
}

static bool is_reached(const void *wait)
{
    const struct command *command = wait;
    return mark_has_reached(command->subject, command->target);
}

ze_result_t streams_wait_for_mark(struct mark *mark, uint64_t timeout_ns)
{
    /* Held, since another thread may give its event a new mark meanwhile. */
    const struct command wait = {.subject = mark_hold(mark), .target = mark_target(mark)};
    const ze_result_t result = wait_until(is_reached, &wait, timeout_ns);
    command_release(&wait);
    return result;
}

bool streams_run_a_kernel(void)
{
    return running.stream != NULL;
}

uint64_t streams_next_ticket(void)
{
    return next_ticket;
}

void streams_on_progress(void (*chore)(uint64_t oldest_ticket))
{
    on_progress = chore;
    chore(oldest_ticket());
}

/* The events are still set, so that a wait for one ends. */
void streams_forget_work(void)
{
    for (struct stream *stream = busy; stream; stream = stream->next_busy)
        for (size_t i = stream->done; i < stream->queued.count; i++)
            if (stream->queued.items[i].kind >= COMMAND_TRANSFER)
                stream->queued.items[i].kind = COMMAND_SIGNAL;
    has_copies_waiting = busy != NULL; /* so that the next wait moves them on */
    has_copier = false;
    running.stream = NULL;
}
