/* Works out what an Unmap or a Set does, from the view and the driver's release. */
#include "common/ledger/effects.h"

bool map_may_bind_rest(const struct step *step)
{
    const struct extent *object = &step->view.physical;
    const bool maps_part =
        step->call.id == CALL_MAP && object->seq && step->call.size < object->size;
    const bool driver_binds_it = !object->on_host && facts_driver_may_bind_whole(&step->facts);
    return maps_part && (driver_binds_it || step->facts.of_device.may_place_whole);
}

bool unmap_takes_first(const struct step *step)
{
    return driver_has(step_driver(step), UNMAPS_FIRST_ONLY) && step_starts_at_map(step) &&
           step_is_reserved(step);
}

struct span unmap_span(const struct step *step)
{
    const size_t least = unmap_takes_first(step) ? step->view.overlapped.size : 1;
    return step_span(step, max_u64(step->call.size, least));
}

bool unmap_finds_nothing(const struct step *step)
{
    const struct view *view = &step->view;
    return step->call.id == CALL_UNMAP && view->complete && view->reservation.seq &&
           !view->overlapped.seq;
}

bool set_depends_on_access(const struct ledger *ledger, const struct step *step)
{
    const struct ledger_entry *first =
        ledger_next_map(ledger, NULL, step_span(step, step->call.size));
    return first && driver_has(step_driver(step), ACCESS_REMAPS) &&
           (!step_names(step, &first->extent) || first->extent.on_host || first->extent.has_offset);
}

static bool changes_access(const struct step *step)
{
    return step->call.access != step->view.access && access_is_valid(step->call.access) &&
           step_is_reserved(step);
}

/* Whether the driver answers this Set by unmapping its range and mapping the first object over it
 * again, from offset 0. It ignores the results of both. */
static bool set_starts_remap(const struct step *step)
{
    return driver_has(step_driver(step), ACCESS_REMAPS) && changes_access(step) &&
           step_starts_at_map(step);
}

/* Whether the driver's own Unmap of the range passes its checks, and takes the first map. */
static bool remap_unmaps(const struct step *step)
{
    const struct extent *map = &step->view.overlapped;
    const size_t page = step->facts.of_size.page;
    if (!is_multiple(step->call.size, page))
        return false;
    return driver_has(step_driver(step), UNMAPS_FIRST_ONLY) ||
           (step->call.size >= map->size && is_multiple(map->address, page));
}

/* The patch gets every map through unharmed, but for host memory on a driver that it does not
 * know. */
static enum remap remap_by_maps(const struct step *step)
{
    const struct extent *map = &step->view.overlapped;
    const bool is_at_risk = map->on_host && !step_driver(step)->is_known && changes_access(step) &&
                            extent_is_inside(map, step_span(step, step->call.size));
    return is_at_risk && !step->outcome.seen_size ? REMAP_LOSES_HOST_MAP : REMAP_HARMLESS;
}

enum remap set_remap(const struct step *step)
{
    const struct extent *map = &step->view.overlapped;
    if (step->outcome.by_maps)
        return remap_by_maps(step);
    if (!set_starts_remap(step) || !remap_unmaps(step))
        return REMAP_HARMLESS;
    /* A look shows whether the map is still there, and how long it is, but not its offset. */
    if (step->outcome.has_looked && step->outcome.seen_size == map->sent_size)
        return map->has_offset ? REMAP_DROPS_OFFSET : REMAP_HARMLESS;
    if (map->on_host)
        return REMAP_LOSES_HOST_MAP;
    if (driver_has(step_driver(step), BINDS_WHOLE_OBJECT))
        return REMAP_HARMLESS; /* the whole object is bound, as it was */
    if (step->call.size > map->size)
        return REMAP_STRETCHES;
    return map->has_offset ? REMAP_DROPS_OFFSET : REMAP_HARMLESS;
}
