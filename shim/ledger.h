/* The live reservations, physical objects and maps, with the caller's size and the size sent.
 *
 * Callers hold the state lock, and drop it while the driver runs. Three habits keep the ledger
 * right meanwhile: a map claims its range before the driver sees it; a new object evicts whatever
 * held its address or handle; and an object is removed by the number of the call that made it, so
 * a late removal cannot take its successor. */
#pragma once

#include "call.h"

/* A copy of one object's facts. */
struct extent {
    uint64_t seq; /* the call that made it; 0 when there is no such object */
    uintptr_t address;
    size_t size;
    size_t sent_size;
};

/* What the ledger held that bears on one call, just before it. */
struct ledger_view {
    bool complete;             /* nothing has gone untracked for lack of memory */
    struct extent reservation; /* the one that holds the call's address */
    struct extent physical;
    bool physical_on_host;
    struct extent physical_map; /* a map of that physical object */
    struct extent overlapped;   /* the first map that the call's range meets */
    struct extent cut;          /* the first that it covers only in part */
    struct extent padded;       /* the first whose padding it meets */
    struct extent obstacle;     /* the first where this map's own padding would go */
    struct extent freed;        /* for Free: a recent Free of this address */
    size_t maps_inside;         /* wholly inside the call's range; for Free, the reservation */
    size_t padding_inside;
};

/* Memory for the object that a call may make, taken first so that nothing is grown and then
 * forgotten. NULL if the call makes none, or there is no memory. Needs no lock. */
struct ledger_entry *ledger_prepare(enum call_id id);

void ledger_look(const struct call *call, struct ledger_view *view);

/* Before the driver sees the call, and after. Each takes `*entry` if it uses it. */
void ledger_claim(const struct call *call, struct ledger_entry **entry);
void ledger_settle(const struct call *call, const struct ledger_view *view,
                   struct ledger_entry **entry);

/* The first map from `start` on that lies, by the caller's size, wholly before `end`. */
struct extent ledger_map_inside(uintptr_t start, uint64_t end);
void ledger_drop_map(const struct extent *map);

/* The device that holds a physical object; NULL if it is unknown or on the host. */
ze_device_handle_t ledger_device_of(ze_physical_mem_handle_t physical);

/* True once, after the first allocation that failed. Needs no lock. */
bool ledger_just_ran_out(void);

static inline size_t extent_padding(const struct extent *extent)
{
    return extent->sent_size - extent->size;
}

static inline uint64_t extent_end(const struct extent *extent)
{
    return add_saturating(extent->address, extent->size);
}

static inline uint64_t extent_sent_end(const struct extent *extent)
{
    return add_saturating(extent->address, extent->sent_size);
}
