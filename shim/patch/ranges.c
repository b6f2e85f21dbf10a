/* An Unmap or a Set goes to the driver map by map where its range, sent whole, would go wrong: it
 * holds padding, or this driver mishandles several maps. Each goes on past a map that fails, so
 * that as little as possible is left half done. */
#include "patch/ranges.h"
#include "common/ledger/effects.h"
#include "common/ledger/settle.h"
#include "os/state_lock.h"
#include "patch/refusal.h"

/* A map as the driver has it. */
struct piece {
    struct extent extent;
    size_t offset;
    ze_physical_mem_handle_t physical; /* NULL if it is unknown, or has been destroyed */
};

/* Moves `piece`, which starts zeroed, on to the next map that lies wholly in `span`. A Map that is
 * still under way may yet be refused, and so counts as coming after this call. */
static bool next_piece(const struct patch *patch, struct span span, struct piece *piece)
{
    if (piece->extent.seq)
        span.start = piece->extent.address + 1;
    state_lock();
    const struct ledger_entry *map = ledger_next_map(patch->ledger, NULL, span);
    while (map && (map->map.is_under_way || !extent_is_inside(&map->extent, span)))
        map = ledger_next_map(patch->ledger, map, span);
    if (map) {
        const struct ledger_entry *object = map->map.physical;
        *piece = (struct piece){map->extent, map->map.offset,
                                (ze_physical_mem_handle_t)(object ? object->range.start : 0)};
    }
    state_unlock();
    return map != NULL;
}

static void count_piece(struct call_outcome *outcome, ze_result_t result)
{
    outcome->pieces++;
    if (outcome_passed(outcome))
        outcome->result = result;
}

COLD static void unmap_by_maps(const struct patch *patch, struct step *step)
{
    const struct span span = unmap_span(step);
    struct call_outcome *outcome = &step->outcome;
    outcome->result = ZE_RESULT_SUCCESS;
    outcome->by_maps = true;
    outcome->repairs_range = step->view.left_behind.seq != 0;
    outcome->sent_size = add_saturating(step->call.size, step->view.padding_inside);
    for (struct piece piece = {0}; next_piece(patch, span, &piece);) {
        const struct extent *map = &piece.extent;
        const ze_result_t result = REAL(patch->loader, zeVirtualMemUnmap)(
            step->call.context, (const void *)map->address, map->sent_size);
        count_piece(outcome, result);
        if (result == ZE_RESULT_SUCCESS) {
            state_lock();
            settle_unmapped(patch->ledger, span_of(span.driver_version, map->address, 1), map->seq);
            state_unlock();
        }
    }
}

/* The range's own size may be illegal, a longer one could swallow a neighbour, and drivers before
 * 26.27 would unmap its first map only. */
static bool unmap_needs_maps(const struct step *step)
{
    const bool meets_grown = step->view.meets_grown_map;
    const bool leaves_maps = step->view.complete && step->view.left_behind.seq;
    if (!meets_grown && !leaves_maps)
        return false;
    if (call_could_be_legal(&step->call, &step->facts))
        return true;
    /* A range that no page allows goes as it is, to be refused, unless this driver takes it. */
    return meets_grown && !driver_has(step_driver(step), CHECKS_UNMAP_SIZE) &&
           unmap_takes_first(step);
}

void patch_unmap(const struct patch *patch, struct step *step)
{
    if (refusal_is_kept(step))
        return;
    const struct call *call = &step->call;
    if (patch_grows(patch) && unmap_needs_maps(step)) {
        unmap_by_maps(patch, step);
        return;
    }
    step->outcome.result = REAL(patch->loader, zeVirtualMemUnmap)(
        call->context, (const void *)call->address, call->size);
    if (!outcome_is_refusal(&step->outcome) || !patch_grows(patch))
        return;
    if (step->view.complete && step->view.maps_inside && call_could_be_legal(call, &step->facts)) {
        step->outcome.was_retried = true;
        unmap_by_maps(patch, step);
    }
}

static ze_result_t set(const struct patch *patch, const struct step *step, uintptr_t address,
                       size_t size, ze_memory_access_attribute_t access)
{
    return REAL(patch->loader, zeVirtualMemSetAccessAttribute)(step->call.context,
                                                               (const void *)address, size, access);
}

/* Of a Set, a known driver checks only that the range is reserved. With a size that fits no page,
 * it notes the attribute and then refuses its own Unmap and Map, so no map is touched. */
static ze_result_t set_without_remap(const struct patch *patch, const struct step *step,
                                     uintptr_t address, size_t size)
{
    return set(patch, step, address, size - 1, step->call.access);
}

/* As the driver would, but with the map's own offset. */
static ze_result_t map_again(const struct patch *patch, const struct step *step,
                             const struct piece *piece)
{
    const void *address = (const void *)piece->extent.address;
    const size_t size = piece->extent.sent_size;
    const ze_result_t result =
        REAL(patch->loader, zeVirtualMemUnmap)(step->call.context, address, size);
    if (result != ZE_RESULT_SUCCESS)
        return result;
    return REAL(patch->loader, zeVirtualMemMap)(step->call.context, address, size, piece->physical,
                                                piece->offset, step->call.access);
}

/* Another thread can change the driver's attribute at any time. So each way here keeps the map's
 * bytes whatever that is, and the attribute only spares a remap that would change nothing. */
static ze_result_t set_piece(const struct patch *patch, const struct step *step,
                             const struct piece *piece)
{
    const struct extent *map = &piece->extent;
    if (!driver_has(step_driver(step), ACCESS_REMAPS) || !access_is_valid(step->call.access))
        return set(patch, step, map->address, map->sent_size, step->call.access);

    const bool changes = step->view.access != step->call.access;
    /* The driver cannot map host memory again, and crashes on memory that has been destroyed. */
    const bool cannot_be_mapped = map->on_host || map->is_orphan || map->failed;
    if (step_driver(step)->is_known && (cannot_be_mapped || (piece->offset && !changes)))
        return set_without_remap(patch, step, map->address, map->sent_size);
    if (!map->on_host && piece->offset && piece->physical)
        return map_again(patch, step, piece);
    /* It keeps one attribute for a whole reservation, and applies it to a map only when it changes.
     * So that is changed back before each map but the first. */
    if (changes && !map->on_host && step->outcome.pieces)
        set(patch, step, map->address, map->sent_size, step->view.access);
    return set(patch, step, map->address, map->sent_size, step->call.access);
}

/* Whether the driver, without its switch, would have let its own remap of the range through. */
static bool fits_released_page(const struct step *step)
{
    const uint64_t address =
        driver_has(step_driver(step), CHECKS_ADDRESSES) ? step->call.address : 0;
    return is_multiple(step->call.size | address, step->facts.of_size.page);
}

/* Under the switch, the driver's own remap passes for any such range, and loses the maps in it. The
 * arguments alone decide this. */
static bool switch_endangers(const struct step *step)
{
    return facts_are_switched(&step->facts) && step_driver(step)->is_known && step->call.size &&
           is_multiple(step->call.address, CPU_PAGE) &&
           is_multiple(step->call.size, step->facts.of_device.pages.small);
}

static bool holds_map_that_needed_switch(const struct patch *patch, const struct step *step)
{
    for (struct piece piece = {0}; next_piece(patch, step_span(step, step->call.size), &piece);)
        if (piece.extent.is_averted)
            return true;
    return false;
}

/* Whether there are maps to which the attribute is to be applied. Without the switch, the driver
 * would not have touched those of an odd range, and a healthy program may be using them. */
static bool has_maps_to_set(const struct patch *patch, const struct step *step)
{
    const struct view *view = &step->view;
    if (!view->complete || !step_is_reserved(step))
        return false;
    return view->meets_grown_map ||
           (step_starts_at_map(step) && view->maps_inside &&
            (fits_released_page(step) || holds_map_that_needed_switch(patch, step)));
}

COLD static void guard_set(const struct patch *patch, struct step *step)
{
    const struct call *call = &step->call;
    struct call_outcome *outcome = &step->outcome;
    if (switch_endangers(step) && !has_maps_to_set(patch, step)) {
        outcome->by_maps = true;
        outcome->result = set_without_remap(patch, step, call->address, call->size);
        return;
    }
    const bool was_harmful = set_remap(step) != REMAP_HARMLESS;
    for (struct piece piece = {0}; next_piece(patch, step_span(step, call->size), &piece);)
        count_piece(outcome, set_piece(patch, step, &piece));
    outcome->by_maps = outcome->pieces != 0;
    outcome->repairs_range = outcome->by_maps && was_harmful;
    outcome->sent_size = add_saturating(call->size, step->view.padding_inside);
    if (!outcome->by_maps) /* the range is a part of one map */
        outcome->result = set(patch, step, call->address, call->size, call->access);
}

/* Whether the range is one map, which the driver's own remap puts back as it was. A driver that is
 * not known may do no remap at all, and so gets a Set of any one map as it is. */
static bool is_safe_as_it_is(const struct step *step)
{
    const struct extent *map = &step->view.overlapped;
    const bool is_plain = !map->on_host && !map->has_offset;
    return step_names(step, map) && fits_released_page(step) &&
           (is_plain || !step_driver(step)->is_known);
}

bool patch_takes_set(const struct step *step)
{
    if (step->view.meets_grown_map && step_is_reserved(step))
        return true;
    if (!facts_are_switched(&step->facts) || !driver_has(step_driver(step), ACCESS_REMAPS) ||
        !access_is_valid(step->call.access))
        return false;
    const bool is_at_risk =
        switch_endangers(step) || (step_starts_at_map(step) && step_is_reserved(step));
    return is_at_risk && !is_safe_as_it_is(step);
}

void patch_set_access(const struct patch *patch, struct step *step)
{
    const struct call *call = &step->call;
    if (step->range_is_patched)
        guard_set(patch, step);
    else
        step->outcome.result = set(patch, step, call->address, call->size, call->access);
}
