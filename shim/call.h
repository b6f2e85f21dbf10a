/* One recorded call, on its way from entry to record. */
#pragma once

#include "contract/calls.h"

enum refusal {
    REFUSAL_NONE,
    REFUSAL_TOUCHES_PADDING,
    REFUSAL_PADDING_IS_MAPPED,
    REFUSAL_PAST_RESERVATION,
    REFUSAL_PAST_PHYSICAL,
    REFUSAL_UNTRACKED
};

/* What the fix decided. */
struct plan {
    size_t sent_size;
    enum refusal refusal;
    bool withheld;  /* the call must not reach the driver */
    bool by_pieces; /* one driver call for each map in the range */
};

struct call {
    enum call_id id;
    uint64_t seq;

    /* The caller's arguments, where this call has them. Reserve and Create fill in their result. */
    ze_context_handle_t context;
    ze_device_handle_t device;
    ze_physical_mem_handle_t physical;
    uintptr_t address;
    uintptr_t hint;
    size_t size;
    size_t offset;
    ze_memory_access_attribute_t access;
    bool host_memory;
    size_t asked_size; /* of the async_malloc that this call serves */

    /* The driver's page sizes; 0 where it could not be asked. */
    size_t page_size;
    size_t small_page; /* only where a size may have to be judged by it */
    size_t legal_size;

    struct plan plan;
    size_t added_bytes;
    uint64_t pieces;
    uint64_t origin_seq; /* the call that made what this one ends */
    ze_result_t result;
};

static inline bool call_succeeded(const struct call *call)
{
    return call->result == ZE_RESULT_SUCCESS;
}

/* Refused in one of the two ways in which drivers refuse what does not fit a page. */
static inline bool call_is_misaligned(const struct call *call)
{
    return call->result == ZE_RESULT_ERROR_UNSUPPORTED_SIZE ||
           call->result == ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
}

static inline bool call_is_rewritten(const struct call *call)
{
    return call->plan.sent_size != call->size;
}

static inline uint64_t call_end(const struct call *call)
{
    return add_saturating(call->address, call->size);
}

static inline bool call_has_address(const struct call *call)
{
    return call->id == CALL_RESERVE
               ? call_succeeded(call)
               : call->id != CALL_QUERY && call->id != CALL_CREATE && call->id != CALL_DESTROY;
}

static inline bool call_has_physical(const struct call *call)
{
    return call->id == CALL_CREATE ? call_succeeded(call)
                                   : call->id == CALL_MAP || call->id == CALL_DESTROY;
}

static inline bool call_has_access(const struct call *call)
{
    return call->id == CALL_GET_ACCESS ? call_succeeded(call)
                                       : call->id == CALL_MAP || call->id == CALL_SET_ACCESS;
}
