/* The simulator's lock and clock, and the loss of its device. */
#pragma once

#include <level_zero/ze_api.h>
#include <stdbool.h>

/* One lock guards everything but the page-size query. It nests, for a signal handler that forks. */
void sim_lock(void);
ze_result_t sim_unlock(ze_result_t result);

/* Waits, with the lock held, for `*done`. Gives NOT_READY after `timeout_ns`. */
ze_result_t sim_wait(const bool *done, uint64_t timeout_ns);
void sim_wake(void);

/* From then on, submitting or waiting gives DEVICE_LOST. Hold the lock. */
void sim_lose_device(void);
extern ze_result_t sim_device_status;

uint64_t sim_clock_ns(void);
