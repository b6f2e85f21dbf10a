/* What a caller said in one call. Members that the call does not have are 0. */
#pragma once

#include "common/contract/calls.h"

/* The ways in which an ordinary allocation has asked to pass the device's limit on its size. */
struct waivers {
    bool by_descriptor;
    bool descriptor_is_late; /* it is not the first in its chain */
    bool by_adapter_variable, by_driver_variable;
};

struct call {
    enum call_id id;
    ze_memory_access_attribute_t access; /* once a GetAccessAttribute has passed, its answer */
    ze_context_handle_t context;
    ze_device_handle_t device;
    ze_physical_mem_handle_t physical; /* once a Create has passed, the handle that it got */
    uintptr_t address;                 /* once a Reserve has passed, the address that it got */
    uintptr_t hint;
    size_t size, offset;
    size_t asked_size; /* of the async_malloc under way */
    bool in_async_malloc;
    bool asks_for_host_memory;
    bool is_import; /* of another process's memory */
    struct waivers waivers;
};

static inline uint64_t call_end(const struct call *call)
{
    return add_saturating(call->address, call->size);
}

#define ADDRESSED_CALLS                                                                            \
    (ON(MAP) | ON(UNMAP) | ON(FREE) | ON(SET_ACCESS) | ON(GET_ACCESS) | MEM_FREE_CALLS |           \
     EXPORT_CALLS)

/* Which members mean something, once the call has passed or failed. */

static inline bool call_has_address(enum call_id id, bool passed)
{
    return call_is(id, ADDRESSED_CALLS) || (id == CALL_RESERVE && passed);
}

static inline bool call_has_physical(enum call_id id, bool passed)
{
    return call_is(id, ON(MAP) | ON(DESTROY) | ON(PHYSICAL_PROPERTIES)) ||
           (id == CALL_CREATE && passed);
}

static inline bool call_has_access(enum call_id id, bool passed)
{
    return call_is(id, ON(MAP) | ON(SET_ACCESS)) || (id == CALL_GET_ACCESS && passed);
}
