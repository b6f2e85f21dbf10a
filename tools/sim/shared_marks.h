/* The memory of an event pool that other processes can open. A thread listens for their changes. */
#pragma once

#include <level_zero/ze_api.h>

struct shared_marks;

/* These give one with one holder, or NULL. `on_change` is called with the lock held. */
struct shared_marks *shared_marks_create(size_t size, void (*on_change)(void));
struct shared_marks *shared_marks_open(const ze_ipc_event_pool_handle_t *handle,
                                       void (*on_change)(void));

void shared_marks_name(const struct shared_marks *shared, ze_ipc_event_pool_handle_t *handle);

/* Zeros at first, and aligned for any type. */
void *shared_marks_bytes(const struct shared_marks *shared);

/* Tells every process that has it of a change. */
void shared_marks_announce(struct shared_marks *shared);

struct shared_marks *shared_marks_hold(struct shared_marks *shared);
void shared_marks_release(struct shared_marks *shared);
