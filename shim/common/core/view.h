/* What the ledger held that bears on one call, just before it. It is a copy, since other calls come
 * and go while the driver runs. */
#pragma once

#include "common/core/ledger.h"

struct view {
    bool complete;                       /* nothing has gone untracked */
    ze_memory_access_attribute_t access; /* of the reservation */
    uint64_t reissued_seq;     /* the Reserve to which the driver gave these addresses again */
    struct extent reservation; /* the one that holds the call's address */
    struct extent physical;
    struct extent physical_map;   /* a map of that physical object */
    struct extent overlapped;     /* the first map that the call's range meets */
    struct extent partly_covered; /* the first that it covers only in part */
    struct extent bound_over; /* one that a Map meets only because the driver binds whole objects */
    struct extent left_behind; /* the first inside an Unmap's range that this driver will leave */
    struct extent obstacle;    /* the object that the fix's objection names */
    size_t maps_inside; /* wholly inside the range, or for Free the reservation; an access call
                           counts only the first */
};

void view_take(struct view *view, const struct ledger *ledger, const struct call *call);

/* Whether the call's range, as sent, lies in one reservation. */
bool view_is_reserved(const struct view *view, const struct call *call);

/* Whether this driver takes the whole of a map that an Unmap starts at, however short that is. */
bool view_unmap_takes_first(const struct view *view, const struct call *call);

/* The range in which an Unmap finds its maps. */
struct span view_unmapped_span(const struct view *view, const struct call *call);

static inline bool view_unmaps_nothing(const struct view *view, const struct call *call)
{
    return call->id == CALL_UNMAP && view->complete && view->reservation.seq &&
           !view->overlapped.seq;
}

/* What the driver does to the map in `overlapped`, if this SetAccessAttribute passes. */
enum remap {
    REMAP_HARMLESS,
    REMAP_LOSES_HOST_MAP,
    REMAP_DROPS_OFFSET,
    REMAP_STRETCHES /* it over the whole range, whose other maps are lost */
};
enum remap view_remap(const struct view *view, const struct call *call);
