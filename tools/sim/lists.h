/* Command lists, and command queues, which are lists that only ever run at once. */
#pragma once

#include "sim/streams.h"

struct list {
    ze_context_handle_t context;
    ze_device_handle_t device;
    ze_command_queue_desc_t queue; /* of a recorded list, only the ordinal */
    ze_command_list_flags_t flags;
    ze_bool_t is_immediate, is_mutable;
    bool is_in_order;
    struct stream *stream; /* if it is immediate */
    struct commands recorded;

    /* A launch's id is its place here, from 1. Each entry is the launch's index in `recorded`. */
    size_t *mutables;
    size_t mutable_count;
    bool next_is_mutable; /* the last entry is for a launch that has yet to be appended */
};

/* The arguments that end every append. */
#define EVENT_PARAMETERS ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits
#define EVENT_ARGUMENTS signal, wait_count, waits

/* Records or submits the waits, and then the command, which sets `signal` when it has run. */
ze_result_t list_append(ze_command_list_handle_t handle, struct command command, EVENT_PARAMETERS);

/* Gives the command the mark that signals the event, which may be NULL. Hold the lock. */
ze_result_t list_take_signal(const struct list *list, ze_event_handle_t signal, struct mark **done);
