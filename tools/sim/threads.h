/* The simulator's own threads, which stand for the engines of a card. */
#pragma once

#include <stdbool.h>

/* Starts one that nobody joins, and that takes none of the host's signals. */
bool thread_start(void *(*function)(void *), void *argument);

/* Keeps the simulator loaded for good, since its threads never end. Call it before a thread may be
 * needed, and without the lock: it waits for the dynamic linker. */
void threads_keep_code(void);

/* For a thread that has seen the loss of the devices. One of the program's threads is to tell of a
 * fault, since its stack leads to the program's own line; this does so if none asks in time. Do not
 * hold the lock. */
void thread_tell_of_loss_at_last(void);
