/* What the simulator's files share. Each fills in its own part of the loader's tables. */
#pragma once

#include "sim/backing.h"
#include "sim/inspect.h"
#include "sim/profile.h"

#include <level_zero/ze_ddi.h>
#include <level_zero/zes_ddi.h>
#include <string.h>

/* Sets every member but stype and pNext, which are the caller's. */
#define SET(pointer, ...)                                                                          \
    (*(pointer) = (__typeof__(*(pointer))){(pointer)->stype, (pointer)->pNext, __VA_ARGS__})

/* The version of the API that the loader has asked for, and so the length of its tables. */
extern ze_api_version_t sim_table_version;

/* Fills an entry that the oldest headers lack: so many after `known`, from version 1.`since` on. */
#define FILL_LATER(known, distance, since, function)                                               \
    if (sim_table_version >= ZE_MAKE_VERSION(1, since))                                            \
    memcpy((char *)&(known) + (distance) * sizeof(void *), &(void *){AS_POINTER(function)},        \
           sizeof(void *))

/* One lock guards everything but the page-size query. It nests, for a signal handler that forks. */
void sim_lock(void);
ze_result_t sim_unlock(ze_result_t result);

/* Waits, with the lock held, for `*done`. Gives NOT_READY after `timeout_ns`. */
ze_result_t sim_wait(const bool *done, uint64_t timeout_ns);
void sim_wake(void);

void sim_say(const char *message);

/* From then on, submitting or waiting gives DEVICE_LOST. Hold the lock. */
void sim_lose_device(const char *reason);
ze_result_t sim_device_status(void);

uint64_t sim_clock_ns(void);

/* Level Zero's way to list: returns how many items to write, and leaves the count in `*count`. */
uint32_t sim_list(uint32_t *count, const void *items, uint32_t available);

/* Where the host finds a device address, and for how many bytes; NULL if it is reserved and not
 * mapped. Hold the lock. */
char *virtual_resolve(const void *address, size_t *length);

/* What lies at an address: an ordinary allocation, or a map. */
struct region {
    ze_memory_type_t type;
    ze_device_handle_t device;
    uintptr_t base; /* 0 where there is nothing */
    size_t size;
    struct backing *backing;
};

/* Of a mapped address. Hold the lock. */
struct region virtual_describe(const void *address);

/* As zeMemFree does to a mapped address; false if it is none. Hold the lock. */
bool virtual_lose_memory(const void *address);

/* `device` may be NULL. */
uint64_t device_largest_allocation(ze_device_handle_t device);

/* Hold the lock for these two. */
uint64_t physical_device_bytes(void);
void kernels_skip_one(void);

void kernels_start(void);

sim_inspect_function virtual_inspect;
sim_fail_function sim_fail;

void fill_global(ze_global_dditable_t *table);
void fill_driver(ze_driver_dditable_t *table);
void fill_context(ze_context_dditable_t *table);
void fill_module(ze_module_dditable_t *table);
void fill_module_build_log(ze_module_build_log_dditable_t *table);
void fill_kernel(ze_kernel_dditable_t *table);
void fill_kernel_exp(ze_kernel_exp_dditable_t *table);
void fill_sysman_global(void **table); /* the oldest headers lack this table, and the next */
void fill_sysman_driver_extensions(void **table);
void fill_sysman_driver(zes_driver_dditable_t *table);
void fill_sysman_device(zes_device_dditable_t *table);
void fill_sysman_memory(zes_memory_dditable_t *table);
void fill_device(ze_device_dditable_t *table);
void fill_mem(ze_mem_dditable_t *table);
void fill_virtual_mem(ze_virtual_mem_dditable_t *table);
void fill_physical_mem(ze_physical_mem_dditable_t *table);
void fill_command_list(ze_command_list_dditable_t *table);
void fill_list_synchronize(ze_command_list_dditable_t *table); /* of API 1.6 and later */
void fill_command_list_exp(void **table);                      /* which the oldest headers lack */
void fill_command_queue(ze_command_queue_dditable_t *table);
void fill_event_pool(ze_event_pool_dditable_t *table);
void fill_event(ze_event_dditable_t *table);
void fill_fence(ze_fence_dditable_t *table);
