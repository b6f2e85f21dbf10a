/* The simulator's lock and clock, and the loss of its devices. */
#pragma once

#include <level_zero/ze_api.h>
#include <stdbool.h>

/* One lock guards everything but the page-size query. It nests, for a signal handler that forks. */
void sim_lock(void);
ze_result_t sim_unlock(ze_result_t result);

/* Whether a thread is waiting only for the lock. A condition may depend on this. */
bool sim_lock_is_wanted(void);

/* From now on, other threads wait for one that is forking, for up to a second. */
void sim_guard_fork(void);

/* A condition is asked with the lock held, by whichever thread calls sim_wake. */
typedef bool sim_condition(const void *subject);

/* Waits, with the lock held, until the condition has held or the devices are lost. False after
 * `timeout_ns`. A condition that held for a moment counts, so that no wake-up is missed. */
bool sim_wait(sim_condition *holds, const void *subject, uint64_t timeout_ns);

/* Call it, with the lock held, after any change that a condition depends on. */
void sim_wake(void);

/* These three want the lock held. One fault loses every device for good, and submitting or waiting
 * then gives DEVICE_LOST. `tell` runs on the first thread that asks for the status. */
void sim_lose_device(void (*tell)(void));
bool sim_device_is_lost(void);
ze_result_t sim_device_status(void);

/* The clock of timestamps, which is the one that Intel's driver and SYCL read on the host. */
uint64_t sim_clock_ns(void);
