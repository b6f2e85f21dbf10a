/* A command, as a list records it and a stream runs it. */
#pragma once

#include "sim/launch.h"
#include "sim/marks.h"
#include "sim/transfer.h"

enum command_kind {
    COMMAND_WAIT,
    COMMAND_RESET,
    COMMAND_SIGNAL, /* does nothing but set its mark */
    COMMAND_BEGIN_SPAN,
    COMMAND_END_SPAN, /* a signal whose start is that of the last COMMAND_BEGIN_SPAN */
    COMMAND_TRANSFER, /* this and the rest touch memory */
    COMMAND_WRITE_TIME,
    COMMAND_WRITE_TIMES_OF_MARK,
    COMMAND_KERNEL
};

/* The bytes that a fill repeats. */
struct pattern {
    atomic_size_t holders;
    char bytes[];
};

struct command {
    enum command_kind kind;
    uint32_t wait_count;  /* of the waits before it that were appended with it */
    struct mark *subject; /* to wait for, reset or read */
    struct mark *done;    /* to set when the command has run */
    struct launch *launch;
    struct pattern *pattern;
    struct transfer transfer; /* for the kinds that write times, only its target */

    /* Set as it is submitted. */
    uint64_t target; /* for `subject` to reach */
    uint64_t ticket; /* its place among all the commands of the process */
};

/* Holds on to all that its commands point to. */
struct commands {
    struct command *items;
    size_t count, capacity;
};

/* Makes room for so many more. False without memory. */
bool commands_reserve(struct commands *commands, size_t more);

/* Adds a copy, for which there must be room, and returns that. */
struct command *commands_add(struct commands *commands, const struct command *command);

void commands_clear(struct commands *commands);
void command_release(const struct command *command);
