/* The ledger's inside, shared by ledger.c and routine.c alone. Hold the state lock. */
#pragma once

#include "ledger.h"
#include "util/interval.h"

#include <sys/queue.h>

struct ledger_entry {
    struct interval range; /* as sent; a physical object's is its handle */
    struct extent extent;
    union {
        struct { /* a reservation */
            struct interval_tree maps;
            uint64_t order; /* of entering the ledger; calls are numbered earlier, as they start */
        };
        struct {
            LIST_HEAD(, ledger_entry) maps;
            ze_device_handle_t device;
            bool on_host;
        } physical;
        struct {
            struct ledger_entry *reservation;
            LIST_ENTRY(ledger_entry) siblings; /* unlinked, with a NULL le_prev, once orphaned */
        } map;
    };
};

_Static_assert(sizeof(struct ledger_entry) + 2 * sizeof(size_t) <= 256, "the promised footprint");

_Static_assert(sizeof(struct ledger_entry) ==
                   offsetof(struct ledger_entry, map) + sizeof((struct ledger_entry){0}.map),
               "clearing `map` clears the whole union");

extern struct interval_tree ledger_reservations;
extern struct interval_tree ledger_physicals;

/* These take an entry with its extent filled in, and evict what it replaces. */
void ledger_add_reservation(struct ledger_entry *entry);
void ledger_add_physical(struct ledger_entry *entry, ze_physical_mem_handle_t handle);

/* `physical` may be NULL. */
static inline void ledger_add_map(struct ledger_entry *map, struct ledger_entry *reservation,
                                  struct ledger_entry *physical)
{
    interval_insert(&reservation->maps, &map->range, map->extent.address, map->extent.sent_size);
    map->map.reservation = reservation;
    if (physical)
        LIST_INSERT_HEAD(&physical->physical.maps, map, map.siblings);
}

void ledger_note_free(const struct extent *freed);
