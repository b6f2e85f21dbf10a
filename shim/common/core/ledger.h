/* The live reservations, physical objects and maps, with the caller's size and the size sent. */
#pragma once

#include "common/base/heap.h"
#include "common/core/accounts.h"

/* One object's facts, which may be copied out of the ledger. */
struct extent {
    uint64_t seq; /* the call that made it; 0 when there is no such object */
    uintptr_t address;
    size_t size;
    size_t sent_size;
    bool on_host, is_import;
    bool has_offset; /* a map of its object from part of the way in */
    /* An object that the fit fix can no longer cut as it likes: it has been mapped, and so may
     * hold bytes; or it is shared, and so must stay one object. A map takes `is_shared` from its
     * object, and has it too if it is of only a part. */
    bool was_mapped, is_shared;
    bool is_orphan; /* a map whose object has been destroyed */
    bool failed;    /* a map that the driver has kept, although the call failed */
};

struct ledger_entry {
    struct interval range; /* what the driver has taken; a physical object's is its handle */
    struct extent extent;
    union {
        struct {
            struct charge charge;
            struct interval_tree maps;
            uint64_t order; /* of entering the ledger; calls are numbered earlier, as they start */
            uint32_t driver_version;
            ze_memory_access_attribute_t access; /* Intel's driver keeps one for all of it */
            bool is_odd;                         /* its size does not fit its page */
            bool has_hole;    /* unmapping host memory gave some of its addresses to the kernel */
            bool is_reissued; /* the driver put it in another's hole */
        } reservation;
        struct {
            struct charge charge;
            LIST_HEAD(, ledger_entry) maps;
            ze_device_handle_t device;
            struct pieces pieces; /* all 0 while it is one object */
            bool awaits_map; /* it is grown and unmapped, and is counted against a reservation of
                                its size */
        } physical;
        struct {
            struct ledger_entry *reservation;
            struct ledger_entry *physical;     /* NULL if it is unknown, or has been destroyed */
            LIST_ENTRY(ledger_entry) siblings; /* the other maps of that object */
            struct cut cut;                    /* as the driver has it; an ordinary map is a body */
            bool is_fixed; /* grown or in pieces, and so among the ledger's `fixed_maps` too */
            struct interval fixed_range;
        } map;
    };
};

/* Bytes are as the driver was asked for them, padding included. */
struct holdings {
    uint64_t reserved_bytes, physical_bytes, physical_padding;
    uint64_t reservations, physicals, maps;
};

/* For a whole process. `peak_added` is the most memory that the fix has added at one time. */
struct totals {
    uint64_t peak_reserved, peak_physical, peak_added, rewritten_calls;
};

/* A Free or a Destroy that has passed. */
struct ending {
    uint64_t seq;
    uintptr_t name; /* the address or the handle */
    size_t size;    /* 0 for a Destroy */
};

/* Starts zeroed. */
struct ledger {
    struct holdings held;
    struct totals totals;
    struct interval_tree reservations, physicals;
    struct interval_tree accounts;
    struct interval_tree allocations; /* see allocations.c */
    uint64_t allocations_made;
    struct interval_tree fixed_maps;
    struct interval_tree
        spare_reservations; /* how many of each size; see ledger_has_reservation_for */
    uint64_t reservations_entered;
    bool ran_out; /* of memory, so that something has gone untracked */
    size_t ending_count;
    struct ending endings[256];
};

/* Addresses [start, end). Two drivers in a process may hand out the same ones, so they go with a
 * driver's version; 0 stands for any. */
struct span {
    uint32_t driver_version;
    uint64_t start, end;
};

static inline struct span call_span(const struct call *call, uint64_t length)
{
    return (struct span){call->driver_version, call->address,
                         add_saturating(call->address, length)};
}

/* Each gives NULL where there is none. `after` is NULL for the first. */
struct ledger_entry *ledger_next_reservation(const struct ledger *ledger,
                                             const struct ledger_entry *after, struct span span);
struct ledger_entry *ledger_next_map(const struct ledger *ledger, const struct ledger_entry *after,
                                     struct span span);
struct ledger_entry *ledger_next_fixed_map(const struct ledger *ledger,
                                           const struct ledger_entry *after, struct span span);
struct ledger_entry *ledger_physical(const struct ledger *ledger, ze_physical_mem_handle_t handle);

/* The one that holds the start of `span`. */
struct ledger_entry *ledger_reservation_at(const struct ledger *ledger, struct span span);

/* Whether an object of this size, which does not fit its page, has a reservation to itself: there
 * is an empty one of just that size, which no other grown object is waiting for. */
bool ledger_has_reservation_for(const struct ledger *ledger, size_t size);

/* The body may remove `entry`. `next` is one of the ledger_next_ functions. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot be parenthesised */
#define LEDGER_FOR_EACH(entry, next, ledger, span)                                                 \
    for (struct ledger_entry *entry = next(ledger, NULL, span), *entry##_next = NULL;              \
         entry && (entry##_next = next(ledger, entry, span), true); entry = entry##_next)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Each takes over `entry`, which is from heap_allocate. */
void ledger_add_reservation(struct ledger *ledger, struct ledger_entry *entry,
                            const struct call *call);
void ledger_add_physical(struct ledger *ledger, struct ledger_entry *entry,
                         const struct call *call);
void ledger_add_map(struct ledger *ledger, struct ledger_entry *entry, const struct call *call,
                    const struct cut *cut, struct ledger_entry *reservation);

/* Charges an object for more memory, made for its pieces. Returns how much of it lies unused. */
size_t ledger_extend_physical(struct ledger *ledger, struct ledger_entry *physical, size_t bytes);

/* A reservation takes its maps with it. Those of an object stay, as they do in the driver. */
void ledger_remove_reservation(struct ledger *ledger, struct ledger_entry *reservation);
void ledger_remove_physical(struct ledger *ledger, struct ledger_entry *physical);
void ledger_remove_map(struct ledger *ledger, struct ledger_entry *map);

void ledger_note_ending(struct ledger *ledger, struct ending ending);

/* The latest Free of this address, or Destroy of this handle, if it is recent. */
struct extent ledger_ending_of(const struct ledger *ledger, uintptr_t name, bool is_handle);

/* Frees everything, and leaves the ledger as it started. */
void ledger_clear(struct ledger *ledger);

static inline size_t extent_padding(const struct extent *extent)
{
    return subtract_to_zero(extent->sent_size, extent->size);
}

/* Whether the object that the program's handle names holds less than its whole chunk. */
static inline bool physical_is_split(const struct ledger_entry *physical)
{
    return physical->extent.sent_size < physical->extent.size ||
           cut_size(&physical->physical.pieces.cut);
}

static inline uint64_t extent_end(const struct extent *extent)
{
    return add_saturating(extent->address, extent->size);
}

static inline uint64_t extent_sent_end(const struct extent *extent)
{
    return add_saturating(extent->address, extent->sent_size);
}

static inline bool extent_is_inside(const struct extent *extent, struct span span)
{
    return extent->address >= span.start && extent_end(extent) <= span.end;
}

/* Whether the call names exactly this object's range. */
static inline bool extent_is_named(const struct extent *extent, const struct call *call)
{
    return extent->seq && extent->address == call->address && extent->size == call->size;
}

/* allocations.c */

void allocations_add(struct ledger *ledger, struct account *account, const struct frames *maker,
                     uintptr_t address, size_t size, bool is_shared);

/* Returns its account, or NULL if none starts at this address. */
struct account *allocations_remove(struct ledger *ledger, uintptr_t address);

/* The allocation that holds `address` has been made resident on `device`, or evicted from it. */
void allocations_set_resident(struct ledger *ledger, uintptr_t address, struct account *device,
                              bool is_resident);
