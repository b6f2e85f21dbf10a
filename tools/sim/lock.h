/* The simulator's lock and clock, and the loss of its device. */
#pragma once

#include <level_zero/ze_api.h>
#include <stdbool.h>

/* One lock guards everything but the page-size query. It nests, for a signal handler that forks. */
void sim_lock(void);
ze_result_t sim_unlock(ze_result_t result);

/* From now on, other threads wait for one that is forking, for up to a second. */
void sim_guard_fork(void);

/* Waits, with the lock held, for `*done`. Gives NOT_READY after `timeout_ns`. */
ze_result_t sim_wait(const bool *done, uint64_t timeout_ns);
void sim_wake(void);

/* These three want the lock held. A lost device stays lost, and submitting or waiting then
 * gives DEVICE_LOST. `tell`, unless it is NULL, runs on the first thread that asks for the status.
 */
void sim_lose_device(void (*tell)(void));
bool sim_device_is_lost(void);
ze_result_t sim_device_status(void);

uint64_t sim_clock_ns(void);
