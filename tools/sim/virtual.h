/* What lies at a reserved address. Hold the lock, except for virtual_inspect. */
#pragma once

#include "sim/inspect.h"

#include <stdbool.h>

/* Where the host finds a device address, and for how many of `*length` bytes. NULL if the address
 * is reserved and not mapped, or is read-only and `to_write`. */
char *virtual_resolve(const void *address, size_t *length, bool to_write);

/* True while a reservation lies above the CPU's addresses, where only copies and fills reach. */
bool virtual_has_high_range(void);

/* What lies at an address: an ordinary allocation, or a map. */
struct region {
    ze_memory_type_t type;
    ze_device_handle_t device;
    uintptr_t base; /* 0 where there is nothing */
    size_t size;
    struct backing *backing;
};

/* Of a mapped address. */
struct region virtual_describe(const void *address);

/* As zeMemFree does to a mapped address; false if it is none. */
bool virtual_lose_memory(const void *address);

sim_inspect_function virtual_inspect;
