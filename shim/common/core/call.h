/* One recorded call: what the caller passed, what the driver was asked about it beforehand, and
 * what became of it. */
#pragma once

#include "common/base/pages.h"
#include "common/contract/calls.h"
#include "common/core/drivers.h"
#include "common/core/frames.h"
#include "common/core/sentences.h"

/* The objects behind a chunk that is in pieces. A piece that has yet to be made has no handle. */
struct pieces {
    struct cut cut;
    ze_physical_mem_handle_t handles[PIECE_COUNT];
};

/* What the fix decided. */
struct plan {
    size_t sent_size;
    enum cause objection; /* why the fix stood back, or CAUSE_NONE */
    bool withheld;        /* the call must not reach the driver */
    bool by_pieces;     /* one driver call for each piece of the chunk, or each map in the range */
    bool repairs_range; /* this driver would have left some of those maps */
    bool is_retry;      /* the driver has refused the call */
    bool needs_head;    /* and it was a Map's address that it refused */
    bool uses_padding;  /* a Map has room only because the fix grew its reservation or object */
};

struct call {
    enum call_id id;
    ze_result_t result;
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
    size_t access_extent; /* GetAccessAttribute's answer; the core puts it in the caller's sizes */
    bool host_memory;
    bool wants_host_memory; /* the core clears `host_memory` for a driver that ignores that flag */
    bool has_extension;     /* a Create with a pNext chain, as for sharing with other processes */
    bool is_import;         /* a Create of another process's memory */
    bool is_relaxed;        /* an allocation that asks to pass the limit */
    bool relaxes_too_late;  /* and not first in its chain */
    bool adapter_is_relaxed, driver_is_relaxed; /* by their variables in the environment */
    bool address_is_taken;                      /* see core_wants_address_check */
    bool in_async_malloc;
    bool after_teardown;        /* it failed because the loader had been torn down */
    size_t asked_size;          /* of that async_malloc */
    const struct frames *maker; /* of a new object: from its owner's frame on, and good for ever */
    const void *stack; /* an id of the core's owner; taken only where the core asks for it */

    /* The driver's answers; 0 where it could not be asked. */
    uint32_t driver_version;
    const struct driver *driver;            /* the core looks this up */
    ze_device_handle_t page_device;         /* that was asked: the call's, or else its context's */
    uint64_t device_memory, max_allocation; /* once that device has been allocated on */
    struct pages pages;
    size_t page_size;   /* for call_judged_size; once a query has returned, its answer */
    size_t legal_size;  /* the next size that fits its own page */
    size_t legal_page;  /* that page */
    size_t offset_page; /* for the offset, taken as a size */

    struct plan plan;
    /* What an unknown driver was seen to do; see core_wants_look. */
    bool has_looked;
    size_t seen_size; /* of the map that starts there; 0 if there is none */

    size_t added_bytes;
    size_t created_bytes; /* for the pieces of a Map */
    uint64_t pieces;
    uint64_t origin_seq; /* the call that made what this one ends */
};

/* The size whose page matters. A query has none, except that async_malloc will round its own size
 * to the answer for 1 byte. */
static inline size_t call_judged_size(const struct call *call)
{
    if (call->id != CALL_QUERY)
        return call->size;
    return call->size == 1 ? round_up(call->asked_size, call->pages.small) : 0;
}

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

/* The driver records a map of device memory and only then makes it resident, which can fail with
 * these results. The map stays. */
static inline bool result_is_of_residency(ze_result_t result)
{
    return result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ||
           result == ZE_RESULT_ERROR_DEVICE_LOST || result == ZE_RESULT_ERROR_UNKNOWN;
}

static inline bool call_is_rewritten(const struct call *call)
{
    return call->plan.sent_size != call->size;
}

/* Whether some page size would allow the call. Other sizes are the caller's own mistake. */
static inline bool call_could_be_legal(const struct call *call)
{
    return call->size != 0 && is_multiple(call->size | call->offset, call->pages.small) &&
           (call->id == CALL_RESERVE || is_multiple(call->address, call->pages.small));
}

static inline size_t call_sent_page(const struct call *call)
{
    return call_is_rewritten(call) ? call->legal_page : call->page_size;
}

/* Whether this driver asks no more of the call's size than a multiple of CPU_PAGE. */
static inline bool call_counts_cpu_pages(const struct call *call, const struct driver *driver)
{
    return call->host_memory ||
           (call->id == CALL_RESERVE && driver_has(driver, RESERVES_CPU_PAGES));
}

/* Whether what the fix adds to this call is memory. A grown Reserve or Map adds only addresses. */
static inline bool call_takes_memory(const struct call *call)
{
    return call_is(call->id, ON(QUERY) | ON(CREATE)) || call->created_bytes;
}

static inline uint64_t call_end(const struct call *call)
{
    return add_saturating(call->address, call->size);
}

#define ADDRESSED_CALLS                                                                            \
    (ON(MAP) | ON(UNMAP) | ON(FREE) | ON(SET_ACCESS) | ON(GET_ACCESS) | MEM_FREE_CALLS |           \
     EXPORT_CALLS)

static inline bool call_has_address(const struct call *call)
{
    return call_is(call->id, ADDRESSED_CALLS) || (call->id == CALL_RESERVE && call_succeeded(call));
}

static inline bool call_has_physical(const struct call *call)
{
    return call_is(call->id, ON(MAP) | ON(DESTROY) | ON(PHYSICAL_PROPERTIES)) ||
           (call->id == CALL_CREATE && call_succeeded(call));
}

static inline bool call_has_access(const struct call *call)
{
    return call_is(call->id, ON(MAP) | ON(SET_ACCESS)) ||
           (call->id == CALL_GET_ACCESS && call_succeeded(call));
}
