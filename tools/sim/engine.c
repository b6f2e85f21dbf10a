/* Runs commands on the host, in order, as soon as the events that they wait for allow. */
#include "sim/sim.h"

static struct stream *blocked;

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
    return true;
}

static void fill(char *target, size_t length, const struct command *command, size_t phase)
{
    const size_t head = min_u64(length, command->pattern_size);
    for (size_t i = 0; i < head; i++)
        target[i] = command->pattern[(phase + i) % command->pattern_size];
    for (size_t filled = head; filled < length; filled *= 2)
        memcpy(target + filled, target, min_u64(filled, length - filled));
}

static void transfer(const struct command *command)
{
    for (size_t done = 0, length; done < command->size; done += length) {
        length = command->size - done;
        char *target = virtual_resolve(command->target + done, &length);
        const char *source = command->kind == COMMAND_COPY
                                 ? virtual_resolve(command->source + done, &length)
                                 : command->pattern;
        if (!target || !source) {
            sim_lose_device("a command touched an address that is not mapped");
            return;
        }
        if (command->kind == COMMAND_COPY)
            memmove(target, source, length);
        else
            fill(target, length, command, done);
    }
}

/* False when the command has to wait. */
static bool execute(const struct command *command)
{
    const uint64_t now = sim_clock_ns();
    switch (command->kind) {
    case COMMAND_WAIT:
        return command->signal->is_set;
    case COMMAND_SIGNAL:
    case COMMAND_RESET:
        *command->signal = (struct signal){command->kind == COMMAND_SIGNAL, now};
        break;
    case COMMAND_TIMESTAMP:
        transfer(&(struct command){.kind = COMMAND_COPY,
                                   .target = command->target,
                                   .source = (const char *)&now,
                                   .size = sizeof now});
        break;
    case COMMAND_KERNEL:
        kernels_skip_one();
        break;
    default:
        transfer(command);
    }
    return true;
}

static void run_all_that_can(void)
{
    for (struct stream **link = &blocked; *link;) {
        struct stream *stream = *link;
        const size_t before = stream->done;
        while (stream->done < stream->pending.count &&
               execute(&stream->pending.items[stream->done]))
            stream->done++;
        const bool advanced = stream->done > before;
        if (stream->done == stream->pending.count) {
            stream->done = stream->pending.count = 0;
            stream->is_idle = true;
            *link = stream->next_blocked;
        } else {
            link = &stream->next_blocked;
        }
        if (advanced)
            link = &blocked; /* it may have signalled what an earlier stream waits for */
    }
    sim_wake();
}

ze_result_t engine_submit(struct stream *stream, const struct command *commands, size_t count)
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
    return sim_device_status;
}

void engine_set(struct signal *signal)
{
    *signal = (struct signal){true, sim_clock_ns()};
    run_all_that_can();
}

void engine_retire(struct stream *stream)
{
    stream->done = stream->pending.count;
    run_all_that_can();
    free(stream->pending.items);
}
