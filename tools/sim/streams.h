/* Runs commands in order, as soon as the events that they wait for allow. Copies and fills run on
 * the calling thread, and kernels on the runner's, one at a time. */
#pragma once

#include <level_zero/ze_api.h>
#include <stdbool.h>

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
    struct launch *launch;
    char *target;
    const char *source;
    size_t size, pattern_size;
    char pattern[128];
};

struct commands {
    struct command *items;
    size_t count, capacity;
};

/* A command queue, or the queue inside an immediate list. */
struct stream {
    struct stream *next_blocked;
    struct commands pending;
    size_t done;
    bool is_idle;
    bool is_at_rest; /* idle, or waiting for an event and not for a kernel */
};

#define STREAM_EMPTY                                                                               \
    {                                                                                              \
        .is_idle = true, .is_at_rest = true                                                        \
    }

/* A list of commands holds on to the launches in it until it is cleared. */
bool commands_add(struct commands *commands, const struct command *command);
void commands_clear(struct commands *commands);

/* All the rest want the lock held. */

/* Returns once the commands have run, or wait for an event or for a slow kernel. */
ze_result_t streams_submit(struct stream *stream, const struct command *commands, size_t count);
void streams_set(struct signal *signal);
void streams_retire(struct stream *stream);

/* Calls `chore` now if no kernel is running, and from now on whenever the last one has ended. */
void streams_between_kernels(void (*chore)(void));
ze_result_t streams_wait_for_kernels(void);

/* In a forked child, which does not have the runner's thread. */
void streams_forget_kernel(void);
