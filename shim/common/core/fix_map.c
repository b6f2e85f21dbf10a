/* How the fix sends a Map: as it is, grown, in pieces, or not at all. */
#include "common/core/parts.h"

static void object_to(struct step *step, enum cause cause, const struct extent *obstacle)
{
    step->view.obstacle = *obstacle;
    step->call.plan.objection = cause;
}

static void withhold(struct step *step, enum cause cause, const struct extent *obstacle)
{
    object_to(step, cause, obstacle);
    step->call.plan.withheld = true;
}

static const struct extent *padding_met(const struct step *step)
{
    const struct call *call = &step->call;
    LEDGER_FOR_EACH (entry, ledger_next_fixed_map, &step->core->ledger,
                     call_span(call, call->size)) {
        const struct extent *map = &entry->extent;
        if (extent_padding(map) && extent_end(map) < call_end(call))
            return map;
    }
    return NULL;
}

/* Whether the map can be sent as one of `size` bytes. If not, the plan says why. */
static bool has_room(struct step *step, size_t size)
{
    const struct call *call = &step->call;
    const struct view *view = &step->view;
    const struct span span = call_span(call, size);
    const struct ledger_entry *map = ledger_next_map(&step->core->ledger, NULL, span);
    while (map && extent_end(&map->extent) <= span.start)
        map = ledger_next_map(&step->core->ledger, map, span);

    if (!view->complete || !view->reservation.seq || !view->physical.seq)
        object_to(step, CAUSE_growth_untracked, &(struct extent){0});
    else if (map)
        object_to(step, CAUSE_growth_meets_map, &map->extent);
    else if (span.end > extent_sent_end(&view->reservation))
        object_to(step, CAUSE_growth_past_reservation, &view->reservation);
    else if (size > call->size && add_saturating(call->offset, size) > view->physical.sent_size)
        object_to(step, CAUSE_growth_past_physical, &view->physical);
    return !call->plan.objection;
}

/* A driver without a build number may be one of those that bind more than a Map asks for. */
static bool may_bind_whole_object(const struct call *call)
{
    return driver_has(call->driver, BINDS_WHOLE_OBJECT) || !driver_build(call->driver_version);
}

static void plan_one_map(struct step *step)
{
    struct call *call = &step->call;
    const struct extent *physical = &step->view.physical;
    if (call->plan.is_retry && (call->plan.needs_head || !fix_can_grow(call))) {
        object_to(step, CAUSE_cannot_cut, physical);
    } else if (extent_padding(physical) && call->size < physical->size && !call->offset &&
               may_bind_whole_object(call) && call_could_be_legal(call)) {
        /* The object's padding would be bound too, so it needs room as any padding does. */
        if (has_room(step, physical->sent_size))
            call->plan.sent_size = physical->sent_size;
        else
            withhold(step, CAUSE_padding_is_bound, physical);
    } else if (call->plan.is_retry && has_room(step, call->legal_size)) {
        call->plan.sent_size = call->legal_size;
    }
}

/* A part of a chunk can be served only where it lies in the object that the program's handle
 * names, at the offset that the program gave. */
static bool lies_in_own_object(const struct call *call, const struct ledger_entry *physical)
{
    const struct pieces *pieces = &physical->physical.pieces;
    const size_t own =
        !cut_size(&pieces->cut) ? physical->extent.sent_size
        : !pieces->cut.of[PIECE_HEAD] && pieces->handles[PIECE_BODY] == call->physical
            ? pieces->cut.of[PIECE_BODY]
            : 0;
    return add_saturating(call->offset, call->size) <= own;
}

/* Fills in the step's pieces for a Map of a whole chunk. After a refusal they start as the cut that
 * the driver would take. False where the chunk cannot be served at this address. */
static bool choose_pieces(struct step *step, const struct ledger_entry *physical)
{
    const struct call *call = &step->call;
    struct pieces *pieces = &step->pieces;
    const size_t own = physical->extent.sent_size;
    if (cut_size(&physical->physical.pieces.cut)) {
        *pieces = physical->physical.pieces;
        return !call->plan.is_retry;
    }
    if (!call->plan.is_retry)
        *pieces = (struct pieces){.cut = {{0, own, call->size - own}}};
    else if (physical->extent.was_mapped || !cut_size(&pieces->cut))
        return false;

    /* A driver that has refused an address is one that binds only the length that it is given. */
    const size_t body = pieces->cut.of[PIECE_BODY];
    if (body &&
        (body == own || (body < own && (call->plan.needs_head || !may_bind_whole_object(call)))))
        pieces->handles[PIECE_BODY] = call->physical;
    return true;
}

static void plan_pieces(struct step *step, const struct ledger_entry *physical)
{
    const struct view *view = &step->view;
    /* Another thread's Map of the same object may be making its pieces just now. */
    const bool is_being_cut = view->physical_map.seq && !view->physical.was_mapped;
    if (!choose_pieces(step, physical))
        object_to(step, physical_is_split(physical) ? CAUSE_pieces_misplaced : CAUSE_cannot_cut,
                  &view->physical);
    else if (is_being_cut || !has_room(step, step->call.size))
        withhold(step, CAUSE_pieces_have_no_room, &view->physical);
    else
        step->call.plan.by_pieces = true;
}

/* Whether a refused Map of one whole object is better cut than grown. Padding takes a neighbour's
 * place unless the map has its reservation to itself, and it cannot mend an address. */
static bool is_worth_cutting(const struct step *step)
{
    const struct call *call = &step->call;
    const struct extent *physical = &step->view.physical;
    return step->core->fix == FIX_FIT && call->plan.is_retry && !physical->is_shared &&
           !physical->was_mapped && cut_size(&step->pieces.cut) &&
           (call->plan.needs_head || !extent_is_named(&step->view.reservation, call));
}

void fix_plan_map(struct step *step)
{
    struct call *call = &step->call;
    const struct view *view = &step->view;
    const struct extent *padded = padding_met(step);
    const struct ledger_entry *physical =
        step->core->fix == FIX_FIT ? ledger_physical(&step->core->ledger, call->physical) : NULL;
    const bool is_whole = physical && !call->offset && call->size == physical->extent.size;
    const bool is_split = physical && physical_is_split(physical);
    if (padded)
        withhold(step, CAUSE_touches_padding, padded);
    else if (is_whole && (is_split || is_worth_cutting(step)))
        plan_pieces(step, physical);
    else if (is_split && !lies_in_own_object(call, physical))
        withhold(step, CAUSE_part_of_pieces, &view->physical);
    else
        plan_one_map(step);
    call->plan.uses_padding =
        (extent_padding(&view->reservation) && call_end(call) > extent_end(&view->reservation));
}
