/* The live reservations, physical objects and maps of one process. This is the store: settle.h
 * decides what a call does to it. Each search costs O(log n). */
#pragma once

#include "common/account/allocations.h"
#include "common/base/heap.h"
#include "common/contract/outcome.h"
#include "common/ledger/endings.h"
#include "common/ledger/holes.h"

struct ledger_entry {
    struct interval range; /* what the driver has taken; a physical object's is its handle */
    struct extent extent;
    union {
        struct {
            struct charge charge;
            struct interval_tree maps;
            struct block block;
            uint64_t order; /* of entering the ledger; calls are numbered earlier, as they start */
            uint32_t driver_version;
            ze_memory_access_attribute_t access; /* one for all of it; a guess, for reading logs */
            bool has_hole;    /* unmapping host memory gave some of its addresses to the kernel */
            bool is_reissued; /* the driver put it in another's hole */
        } reservation;
        struct {
            struct charge charge;
            LIST_HEAD(, ledger_entry) maps;
            ze_device_handle_t device; /* NULL on the host */
            bool is_refunded;          /* its Destroy is under way */
        } physical;
        struct {
            struct ledger_entry *reservation;
            struct ledger_entry *physical;     /* NULL if it is unknown, or has been destroyed */
            LIST_ENTRY(ledger_entry) siblings; /* the other maps of that object */
            size_t offset;
            bool is_under_way; /* the driver has yet to answer its Map */
            bool has_claim;
            struct interval claim;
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

/* Starts zeroed. */
struct ledger {
    struct holdings held;
    struct totals totals;
    struct interval_tree reservations, physicals;
    /* The addresses that the patch guards around some maps: their padding, or the rest of an object
     * that is bound whole. */
    struct interval_tree claims;
    struct holes holes;
    struct accounts accounts;
    struct allocations allocations;
    uint64_t reservations_entered;
    bool ran_out; /* of memory, so that something has gone untracked */
    struct endings frees, destroys, unmaps;
};

/* Each gives NULL where there is none. `after` is NULL for the first. The last gives maps, by the
 * addresses that they claim. */
struct ledger_entry *ledger_next_reservation(const struct ledger *ledger,
                                             const struct ledger_entry *after, struct span span);
struct ledger_entry *ledger_next_map(const struct ledger *ledger, const struct ledger_entry *after,
                                     struct span span);
struct ledger_entry *ledger_next_claim(const struct ledger *ledger,
                                       const struct ledger_entry *after, struct span span);

/* The body may remove `entry`. `next` is one of those three. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot be parenthesised */
#define LEDGER_FOR_EACH(entry, next, ledger, span)                                                 \
    for (struct ledger_entry *entry = next(ledger, NULL, span), *entry##_next = NULL;              \
         entry && (entry##_next = next(ledger, entry, span), true); entry = entry##_next)
/* NOLINTEND(bugprone-macro-parentheses) */

struct ledger_entry *ledger_physical(const struct ledger *ledger, ze_physical_mem_handle_t handle);

/* The reservation that holds the start of `span`, and the map there that call `seq` made. */
struct ledger_entry *ledger_reservation_at(const struct ledger *ledger, struct span span);
struct ledger_entry *ledger_map_made_by(const struct ledger *ledger, struct span span,
                                        uint64_t seq);

/* Each takes over `entry`, which is from heap_allocate and has its `extent` filled in. A map takes
 * `bound_size` bytes from its address; its `physical` may be NULL. */
void ledger_add_reservation(struct ledger *ledger, struct ledger_entry *entry,
                            uint32_t driver_version, struct charge charge);
void ledger_add_physical(struct ledger *ledger, struct ledger_entry *entry,
                         ze_physical_mem_handle_t handle, struct charge charge);
void ledger_add_map(struct ledger *ledger, struct ledger_entry *entry,
                    struct ledger_entry *reservation, struct ledger_entry *physical,
                    size_t bound_size);

/* Takes an object's bytes out of the accounts and the holdings, and leaves its entry. */
void ledger_refund_physical(struct ledger *ledger, struct ledger_entry *physical);

/* Charges it anew, for `more` bytes than before. Returns how much of those is padding. */
size_t ledger_recharge_physical(struct ledger *ledger, struct ledger_entry *physical, size_t more);

/* Adds `span`, which includes the map, to the map's claim. */
void ledger_claim(struct ledger *ledger, struct ledger_entry *map, struct span span);

/* Gives a map padding, which it claims. */
void ledger_grow_map(struct ledger *ledger, struct ledger_entry *map, size_t sent_size);

/* A reservation takes its maps with it. Those of an object stay, as they do in the driver. */
void ledger_remove_reservation(struct ledger *ledger, struct ledger_entry *reservation);
void ledger_remove_physical(struct ledger *ledger, struct ledger_entry *physical);
void ledger_remove_map(struct ledger *ledger, struct ledger_entry *map);

/* Frees everything, and leaves the ledger as it started. */
void ledger_clear(struct ledger *ledger);
