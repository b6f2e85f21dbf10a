/* Looks for room around a Map, which has entered the ledger already with its own size. */
#include "patch/room.h"
#include "os/state_lock.h"

static void object_to(struct step *step, enum objection objection, const struct extent *obstacle)
{
    step->outcome.objection = objection;
    step->obstacle = *obstacle;
}

/* Whether the Map, or its object, exists only thanks to the switch. */
static bool rests_on_switch(const struct step *step)
{
    return step->needs_switch || step->view.physical.is_averted;
}

/* Whether that is so of either of two maps. */
static bool switch_joins(const struct step *step, const struct extent *other)
{
    return rests_on_switch(step) || other->is_averted;
}

static void check_claims(const struct ledger *ledger, struct step *step, struct span span,
                         enum objection for_rest)
{
    LEDGER_FOR_EACH (entry, ledger_next_claim, ledger, span) {
        const struct extent *map = &entry->extent;
        /* A Map that failed was never bound, and cannot be once its object has gone. */
        if (map->seq == step->seq || step->outcome.objection || (map->failed && map->is_orphan))
            continue;
        if (extent_padding(map) && extent_end(map) < span.end)
            object_to(step, OBJECTION_MEETS_PADDING, map);
        else if (!extent_padding(map) && switch_joins(step, map))
            object_to(step, for_rest, map);
    }
}

bool room_is_unclaimed(const struct ledger *ledger, struct step *step)
{
    state_lock();
    check_claims(ledger, step, step_span(step, step->call.size), OBJECTION_MEETS_REST);
    state_unlock();
    return !step->outcome.objection;
}

static const struct extent *other_map_in(const struct ledger *ledger, const struct step *step,
                                         struct span span)
{
    LEDGER_FOR_EACH (map, ledger_next_map, ledger, span)
        if (map->extent.seq != step->seq && extent_meets(&map->extent, span))
            return &map->extent;
    return NULL;
}

/* The ledger lacks a map that was made past the library, so the driver is asked too. No map is
 * shorter than the small page. */
static bool driver_has_map_in_padding(const struct patch *patch, const struct step *step,
                                      size_t sent_size)
{
    ze_pfnMemGetAddressRange_t get_range = REAL(patch->loader, zeMemGetAddressRange);
    const size_t page = step->facts.of_device.pages.small;
    for (size_t end = sent_size; get_range && page && end > step->call.size;
         end = subtract_to_zero(end, page)) {
        void *base = NULL;
        size_t size;
        const void *last = (const void *)(step->call.address + end - 1);
        if (get_range(step->call.context, last, &base, &size) == ZE_RESULT_SUCCESS &&
            (uintptr_t)base > step->call.address)
            return true;
    }
    return false;
}

bool room_claim_padding(const struct patch *patch, struct step *step, size_t sent_size)
{
    const struct view *view = &step->view;
    struct ledger *ledger = patch->ledger;
    const bool is_taken = driver_has_map_in_padding(patch, step, sent_size);
    state_lock();
    struct ledger_entry *own = ledger_map_made_by(ledger, step_span(step, 1), step->seq);
    const struct extent *neighbour = other_map_in(ledger, step, step_span(step, sent_size));
    const bool is_reserved = view_reserves(view, &step->call, sent_size);
    const bool is_in_object =
        add_saturating(step->call.offset, sent_size) <= view->physical.sent_size;
    const bool has_unknown_neighbour = is_taken && !neighbour && is_reserved && is_in_object;
    if (!own || !view->complete || !view->physical.seq || has_unknown_neighbour)
        object_to(step, OBJECTION_UNTRACKED, &(struct extent){0});
    else if (neighbour)
        object_to(step, OBJECTION_GROWTH_MEETS_MAP, neighbour);
    else if (!is_reserved)
        object_to(step, OBJECTION_GROWTH_PASSES_RESERVATION, &view->reservation);
    else if (!is_in_object)
        object_to(step, OBJECTION_GROWTH_PASSES_OBJECT, &view->physical);
    else
        ledger_grow_map(ledger, own, step->outcome.sent_size = sent_size);
    state_unlock();
    return !step->outcome.objection;
}

/* Old drivers drop the offset. i915 places the object so that the offset falls on the address. */
static struct span whole_object_span(const struct step *step)
{
    const size_t before = driver_has(step_driver(step), BINDS_WHOLE_OBJECT) ? 0 : step->call.offset;
    return span_of(step->facts.of_device.driver_version,
                   subtract_to_zero(step->call.address, before), step->view.physical.sent_size);
}

static bool is_set_aside(const struct step *step, struct span span)
{
    const struct extent *reservation = &step->view.reservation;
    /* These drivers set a reservation aside in whole large pages. */
    const bool is_rounded = driver_has(step_driver(step), RESERVES_CPU_PAGES);
    const uint64_t end =
        round_up(extent_sent_end(reservation), is_rounded ? RELEASED_LARGE_PAGE : 1);
    return span.start >= reservation->address && span.end <= end;
}

bool room_claim_rest(struct ledger *ledger, struct step *step)
{
    const struct span span = whole_object_span(step);
    state_lock();
    struct ledger_entry *own = ledger_map_made_by(ledger, step_span(step, 1), step->seq);
    LEDGER_FOR_EACH (map, ledger_next_map, ledger, span)
        if (map != own && !step->outcome.objection && switch_joins(step, &map->extent))
            object_to(step, OBJECTION_REST_MEETS_MAP, &map->extent);
    check_claims(ledger, step, span, OBJECTION_REST_MEETS_MAP);
    if (own && !step->outcome.objection) {
        if (rests_on_switch(step) && !is_set_aside(step, span))
            object_to(step, OBJECTION_REST_PASSES_RESERVATION, &step->view.reservation);
        else
            ledger_claim(ledger, own, span);
    }
    state_unlock();
    return !step->outcome.objection;
}
