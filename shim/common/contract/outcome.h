/* What became of one call: what the patch sent, and what came back. Most of it goes to the log. */
#pragma once

#include "common/contract/calls.h"

/* Why the patch left a refused Map as it was, or kept a Map from the driver. */
enum objection {
    OBJECTION_NONE,
    OBJECTION_UNTRACKED, /* the ledger lacks the reservation, the object or a neighbour */
    OBJECTION_GROWTH_MEETS_MAP,
    OBJECTION_GROWTH_PASSES_RESERVATION,
    OBJECTION_GROWTH_PASSES_OBJECT,
    OBJECTION_MEETS_PADDING,
    OBJECTION_PADDING_IS_BOUND, /* a part of a grown object, on a driver that binds all of it */
    OBJECTION_MEETS_REST,       /* of another object, which is bound beyond its map */
    OBJECTION_REST_MEETS_MAP,
    OBJECTION_REST_PASSES_RESERVATION,
    OBJECTION_COUNT
};

/* Addresses that the driver has reserved, around those that the caller was given. */
struct block {
    uintptr_t address;
    size_t size; /* 0 where the caller has them all */
};

struct call_outcome {
    ze_result_t result;
    enum objection objection;
    size_t sent_size;   /* the call's own, unless the patch has changed it */
    size_t added_bytes; /* to the new object or, for a query, to its async_malloc */
    size_t answer;      /* the page size that a query was given */
    uint64_t pieces;    /* how many maps were sent to the driver, with `by_maps` */
    struct block block; /* of a Reserve */

    bool withheld;      /* the driver never saw the call */
    bool averted;       /* it passed under the switch, and would have been refused without */
    bool was_retried;   /* the driver refused it as it was */
    bool by_maps;       /* the range of an Unmap or a Set was sent map by map */
    bool repairs_range; /* sent whole, this driver would have left or lost some of those maps */
    bool has_moved;     /* a Reserve was made again, at a base that fits a page of its own size */
    bool uses_padding;  /* a Map has room only because its reservation was grown */

    bool after_teardown; /* it failed because the loader had been torn down */
    bool has_looked;     /* an unknown driver was asked afterwards which map is at the address */
    size_t seen_size;    /* that map's size; 0 if there is none */
};

static inline bool outcome_passed(const struct call_outcome *outcome)
{
    return outcome->result == ZE_RESULT_SUCCESS;
}

/* Whether it failed in one of the two ways in which drivers refuse what does not fit a page. */
static inline bool outcome_is_refusal(const struct call_outcome *outcome)
{
    return outcome->result == ZE_RESULT_ERROR_UNSUPPORTED_SIZE ||
           outcome->result == ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
}

/* The driver records a map of device memory and only then makes it resident, which can fail with
 * these results. The map stays. */
static inline bool outcome_may_be_of_residency(const struct call_outcome *outcome)
{
    return outcome->result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ||
           outcome->result == ZE_RESULT_ERROR_DEVICE_LOST ||
           outcome->result == ZE_RESULT_ERROR_UNKNOWN;
}
