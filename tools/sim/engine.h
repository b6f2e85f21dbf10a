/* Runs commands on the host, in order, as soon as the events that they wait for allow. */
#pragma once

#include "sim/sim.h"

/* An event or a fence. */
struct signal {
    bool is_set;
    uint64_t time_ns;
};

enum command_kind {
    COMMAND_WAIT,
    COMMAND_SIGNAL,
    COMMAND_RESET,
    COMMAND_COPY,
    COMMAND_FILL,
    COMMAND_TIMESTAMP,
    COMMAND_KERNEL
};

struct command {
    enum command_kind kind;
    struct signal *signal;
    char *target;
    const char *source;
    size_t size;
    size_t pattern_size;
    char pattern[128];
};

struct commands {
    struct command *items;
    size_t count;
    size_t capacity;
};

/* A command queue, or the queue inside an immediate list. */
struct stream {
    struct stream *next_blocked;
    struct commands pending;
    size_t done;
    bool is_idle;
};

bool commands_add(struct commands *commands, const struct command *command);

/* All of these want the lock held. */
ze_result_t engine_submit(struct stream *stream, const struct command *commands, size_t count);
void engine_set(struct signal *signal);
void engine_retire(struct stream *stream);
