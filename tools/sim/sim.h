/* What the simulator's files share. Each fills in its own part of the loader's tables. */
#pragma once

#include "common/base/interval.h"
#include "common/contract/calls.h"
#include "sim/inspect.h"
#include "sim/profile.h"

#include <level_zero/ze_ddi.h>
#include <level_zero/zes_ddi.h>
#include <stdio.h>
#include <sys/mman.h>

/* backing.c. Hold the lock. */

struct backing {
    struct arena *arena;
    uint64_t offset;
    size_t size;
};

/* Objects share one file, or thousands of them would use up the host's descriptors. One that is
 * `exportable` gets its own. */
bool backing_create(struct backing *backing, size_t size, bool exportable);
bool backing_import(struct backing *backing, size_t size, int descriptor);

/* Puts a new descriptor in the pNext chain, if that asks for one. */
ze_result_t backing_export(const struct backing *backing, void *chain);

/* An IPC handle names the file by its process and descriptor, so any backing can have one. */
void backing_name(const struct backing *backing, ze_ipc_mem_handle_t *handle);
bool backing_open(struct backing *backing, const ze_ipc_mem_handle_t *handle);

/* Maps at `address`, or anywhere for NULL. Returns NULL on failure. */
void *backing_map(const struct backing *backing, size_t offset, size_t size, void *address);
void backing_release(struct backing *backing);

/* After a fork, or parent and child would hand out, and punch out, the same offsets. */
void backing_leave_common(void);

/* Address space that holds nothing, at `address` or anywhere for NULL. NULL on failure. */
void *backing_map_nothing(void *address, size_t size);

/* sim.c */

/* Sets every member but stype and pNext, which are the caller's. */
#define SET(pointer, ...)                                                                          \
    (*(pointer) = (__typeof__(*(pointer))){(pointer)->stype, (pointer)->pNext, __VA_ARGS__})

/* Puts a function in the loader's table of this name, for loaders from version 1.`since` on. */
void sim_enter(const char *table, size_t offset, uint32_t since, void *function);

#define ENTER(name, table, offset, since, function)                                                \
    __attribute__((constructor)) static void enter_##table##_##name(void)                          \
    {                                                                                              \
        sim_enter(#table, offset, since, AS_POINTER(function));                                    \
    }

/* ENTRY starts the definition of the function for a slot, as in ENTRY(ze_fence, Reset, parameters).
 * That is named ze_fence_Reset, and the compiler checks it against the slot's type. */
#define ENTRY(table, slot, ...)                                                                    \
    static ze_result_t table##_##slot(__VA_ARGS__);                                                \
    _Static_assert(sizeof((table##_dditable_t){0}.pfn##slot == table##_##slot), #slot);            \
    ALSO(table, slot, table##_##slot)                                                              \
    static ze_result_t table##_##slot(__VA_ARGS__)

/* A slot that another's function serves, as their parameters differ only in a handle's type. */
#define ALSO(table, slot, function)                                                                \
    ENTER(slot, table, offsetof(table##_dditable_t, pfn##slot), 0, function)
/* A slot whose call has nothing to do here. */
#define ACCEPTED(table, slot) ALSO(table, slot, sim_accept)
/* For what the oldest headers lack: a slot so many after a `known` one, and a slot by its index. */
#define LATER(table, known, distance, since, function)                                             \
    ENTER(distance, table, offsetof(table##_dditable_t, pfn##known) + (distance) * sizeof(void *), \
          since, function)
#define AT(table, index, function) ENTER(index, table, (index) * sizeof(void *), 0, function)

/* A slot whose call only fills in a structure about `handle`, with the last arguments. */
#define PROPERTIES(table, slot, type, ...)                                                         \
    static ze_result_t table##_##slot(void *handle, __typeof__(type) *properties)                  \
    {                                                                                              \
        SET(properties, __VA_ARGS__);                                                              \
        return ZE_RESULT_SUCCESS;                                                                  \
    }                                                                                              \
    ALSO(table, slot, table##_##slot)

ze_result_t sim_accept(void);
ze_result_t sim_free(void *object);

/* Ends the call as the validation layer would, if its HANDLE or POINTER is missing. */
#define NEEDS(kind, argument)                                                                      \
    if (!(argument))                                                                               \
    return ZE_RESULT_ERROR_INVALID_NULL_##kind

static inline ze_result_t sim_made(const void *object)
{
    return object ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
}

/* One lock guards everything but the page-size query. It nests, for a signal handler that forks. */
void sim_lock(void);
ze_result_t sim_unlock(ze_result_t result);

/* Waits, with the lock held, for `*done`. Gives NOT_READY after `timeout_ns`. */
ze_result_t sim_wait(const bool *done, uint64_t timeout_ns);
void sim_wake(void);

void sim_say(const char *message);

/* From then on, submitting or waiting gives DEVICE_LOST. Hold the lock. */
void sim_lose_device(const char *reason);
extern ze_result_t sim_device_status;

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

void kernels_start(void);
void kernels_skip_one(void); /* hold the lock */

sim_inspect_function virtual_inspect;
sim_fail_function sim_fail;

/* physical.c. Hold the lock. */

struct physical {
    struct interval handle;
    struct backing backing;
    ze_device_handle_t device; /* NULL for host memory */
    size_t map_count;
    bool lost_its_address; /* by zeMemFree, or by unmapping one of two maps of it */
    bool destroyed;        /* and kept only for the maps that still name it */
};

extern struct sim_state sim_state;
extern uint64_t device_bytes; /* that physical objects and ordinary allocations hold of the card */

/* Takes the lock, and counts a virtual memory call. Returns any failure that a test wants. */
ze_result_t sim_receive(const void *address, size_t size);

bool size_fits_its_page(size_t size);

struct physical *physical_find(ze_physical_mem_handle_t handle);
void physical_drop_map(struct physical *physical);

/* engine.c */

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
};

bool commands_add(struct commands *commands, const struct command *command);

/* All of these want the lock held. */
ze_result_t engine_submit(struct stream *stream, const struct command *commands, size_t count);
void engine_set(struct signal *signal);
void engine_retire(struct stream *stream);
