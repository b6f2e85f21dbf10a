/* What the ledger held that bears on one call, just before it. It is a copy, since other calls come
 * and go while the driver runs. */
#pragma once

#include "common/driver/facts.h"
#include "common/ledger/ledger.h"

struct view {
    bool complete;    /* nothing has gone untracked */
    bool meets_claim; /* the call's range meets addresses that the patch guards */
    bool meets_grown_map;
    size_t padding_inside; /* of the grown maps that lie wholly in the range */
    ze_memory_access_attribute_t
        access;            /* of the reservation, as the driver has just said where that matters */
    struct block block;    /* of the reservation */
    uint64_t reissued_seq; /* the Reserve to which the driver gave these addresses again */
    size_t maps_inside;    /* wholly in the range, or for Free the reservation; an access call
                              counts only the first */
    struct extent reservation; /* the one that holds the call's address */
    struct extent physical;
    struct extent physical_map;   /* a map of that physical object */
    struct extent overlapped;     /* the first map that the call's range meets */
    struct extent partly_covered; /* the first that it covers only in part */
    struct extent bound_over; /* one that a Map meets only because the driver binds whole objects */
    struct extent left_behind; /* the first inside an Unmap's range that this driver will leave */
};

void view_take(struct view *view, const struct ledger *ledger, const struct call *call,
               const struct facts *facts);

/* Whether `size` bytes from the call's address lie in one reservation, with its padding. */
static inline bool view_reserves(const struct view *view, const struct call *call, size_t size)
{
    const struct extent *reservation = &view->reservation;
    /* A block has room for whole large pages. */
    const uint64_t end =
        add_saturating(reservation->address, round_up(reservation->sent_size,
                                                      view->block.size ? RELEASED_LARGE_PAGE : 1));
    return reservation->seq && add_saturating(call->address, size) <= end;
}
