/* Runs commands in the background, each stream's in order. Kernels run on the runner's thread, one
 * at a time and the oldest first. Copies run beside them: on a thread of their own, or on one that
 * would only be waiting. Hold the lock. */
#pragma once

#include "sim/command.h"
#include "sim/lock.h"

/* A command queue, or the queue inside an immediate list. */
struct stream;

/* NULL without memory. */
struct stream *stream_create(ze_device_handle_t device, bool is_synchronous);

/* Waits for its commands, unless they wait for the host. Those that are left still run. */
void stream_destroy(struct stream *stream);

ze_result_t stream_submit(struct stream *stream, const struct command *commands, size_t count);

/* Ends a call that submits. It waits if the stream is synchronous, or is far behind. */
ze_result_t stream_keep_pace(const struct stream *stream);

/* These give NOT_READY after the timeout. */
ze_result_t stream_wait(const struct stream *stream, uint64_t timeout_ns);
ze_result_t streams_wait_for_mark(struct mark *mark, uint64_t timeout_ns);

/* Waits for what has been submitted to a card. */
ze_result_t streams_wait_for_card(ze_device_handle_t device);

bool streams_run_a_kernel(void);

/* Call it when a mark has been set from outside. */
void streams_advance(void);

/* Every command so far has a lower ticket than this. */
uint64_t streams_next_ticket(void);

/* Calls `chore` now, and whenever commands have run, with the lowest ticket that has yet to. */
void streams_on_progress(void (*chore)(uint64_t oldest_ticket));

/* In a forked child, which has none of our threads, and must not do its parent's work again. */
void streams_forget_work(void);
