/* What each call does to the ledger. */
#include "common/ledger/settle.h"
#include "common/base/heap.h"
#include "common/ledger/effects.h"

static struct extent extent_made_by(const struct step *step, size_t sent_size)
{
    return (struct extent){.seq = step->seq,
                           .address = step->call.address,
                           .size = step->call.size,
                           .sent_size = sent_size,
                           .on_host = step->facts.on_host,
                           .is_import = step->call.is_import,
                           .has_offset = step->call.offset != 0,
                           .is_averted = step->needs_switch || step->outcome.has_moved};
}

static void enter_map(struct ledger *ledger, struct step *step)
{
    struct ledger_entry *map = step->entry;
    struct ledger_entry *reservation = ledger_reservation_at(ledger, step_span(step, 1));
    if (!map || !reservation || step->call.size == 0)
        return;
    const struct extent *object = &step->view.physical;
    const bool binds_whole = !object->on_host && driver_has(step_driver(step), BINDS_WHOLE_OBJECT);
    map->extent = extent_made_by(step, step->call.size);
    map->extent.on_host = object->on_host;
    map->extent.is_averted |= object->is_averted;
    map->map.offset = step->call.offset;
    map->map.is_under_way = true;
    ledger_add_map(ledger, map, reservation, ledger_physical(ledger, step->call.physical),
                   max_u64(step->call.size, binds_whole ? object->sent_size : 0));
    step->entry = NULL;
}

/* NULL if a later object has taken its handle. */
static struct ledger_entry *object_to_destroy(const struct ledger *ledger, const struct step *step)
{
    struct ledger_entry *physical = ledger_physical(ledger, step->call.physical);
    return physical && physical->extent.seq == step->origin_seq ? physical : NULL;
}

/* The driver may give the memory to another thread before this one is back. */
static void begin_destroy(struct ledger *ledger, struct step *step)
{
    if (!step->origin_seq)
        step->origin_seq = step->view.physical.seq;
    struct ledger_entry *physical = object_to_destroy(ledger, step);
    if (physical)
        ledger_refund_physical(ledger, physical);
}

void settle_begin(struct ledger *ledger, struct step *step)
{
    const enum call_id id = step->call.id;
    step->entry = NULL;
    if (call_is(id, MAKING_CALLS)) {
        step->entry = heap_allocate(sizeof *step->entry);
        ledger->ran_out |= !step->entry;
    }
    view_take(&step->view, ledger, &step->call, &step->facts);
    if (id == CALL_MAP)
        enter_map(ledger, step);
    else if (id == CALL_FREE && !step->origin_seq)
        step->origin_seq = step->view.reservation.seq;
    else if (id == CALL_DESTROY)
        begin_destroy(ledger, step);
}

uintptr_t settle_wants_look(const struct step *step)
{
    if (step_driver(step)->is_known)
        return 0;
    if (step->call.id == CALL_MAP) {
        const bool may_be_kept =
            outcome_may_be_of_residency(&step->outcome) && !step->view.overlapped.seq;
        return may_be_kept ? step->call.address : 0;
    }
    const bool may_be_lost =
        step->call.id == CALL_SET_ACCESS && step_passed(step) && set_remap(step) != REMAP_HARMLESS;
    return may_be_lost ? step->view.overlapped.address : 0;
}

static struct charge charge_for(struct ledger *ledger, const struct step *step, uint64_t key)
{
    const size_t size = step->call.size;
    const uint64_t rounded = max_u64(round_up(size, step->facts.of_device.pages.large), size);
    return account_charge(accounts_open(&ledger->accounts, key), step->call_path,
                          step->outcome.sent_size, size, rounded);
}

static void settle_reserve(struct ledger *ledger, struct step *step)
{
    const struct span span = step_span(step, max_u64(step->outcome.sent_size, 1));
    bool is_reissued = false;
    LEDGER_FOR_EACH (older, ledger_next_reservation, ledger, span) {
        const bool lies_inside = older->range.start > span.start && older->range.end <= span.end;
        is_reissued |= older->reservation.has_hole;
        if (older->range.start == span.start || lies_inside)
            ledger_remove_reservation(ledger, older);
    }
    struct ledger_entry *entry = step->entry;
    if (!entry)
        return;
    entry->extent = extent_made_by(step, step->outcome.sent_size);
    entry->reservation.block = step->outcome.block;
    entry->reservation.is_reissued = is_reissued;
    ledger_add_reservation(ledger, entry, span.driver_version,
                           charge_for(ledger, step, ACCOUNT_ADDRESSES));
    step->entry = NULL;
}

static void settle_create(struct ledger *ledger, struct step *step)
{
    struct ledger_entry *stale = ledger_physical(ledger, step->call.physical);
    if (stale)
        ledger_remove_physical(ledger, stale);
    struct ledger_entry *entry = step->entry;
    if (!entry)
        return;
    ze_device_handle_t device = step->facts.on_host ? NULL : step->call.device;
    entry->extent = extent_made_by(step, step->outcome.sent_size);
    entry->physical.device = device;
    const uint64_t key = step->call.is_import ? ACCOUNT_IMPORTS : accounts_key(device);
    ledger_add_physical(ledger, entry, step->call.physical, charge_for(ledger, step, key));
    step->entry = NULL;
}

static bool driver_keeps_failed_map(const struct step *step)
{
    const struct call_outcome *outcome = &step->outcome;
    const bool is_device_memory = step->view.physical.seq && !step->view.physical.on_host;
    const bool is_seen_gone = outcome->has_looked && !outcome->seen_size;
    return is_device_memory && outcome_may_be_of_residency(outcome) && !is_seen_gone;
}

static void settle_map(struct ledger *ledger, const struct step *step)
{
    const bool is_kept = step_passed(step) || driver_keeps_failed_map(step);
    struct ledger_entry *own = NULL;
    LEDGER_FOR_EACH (map, ledger_next_map, ledger, step_span(step, 1)) {
        if (map->extent.seq == step->seq)
            own = map;
        else if (is_kept && map->extent.address == step->call.address && !map->map.is_under_way)
            ledger_remove_map(ledger, map); /* no driver takes two maps with one start */
    }
    if (!own)
        return;
    /* The driver takes the attribute before it sees that the address is taken. */
    if (is_kept || (step->outcome.result == ZE_RESULT_ERROR_INVALID_ARGUMENT &&
                    !step->outcome.withheld && step_starts_at_map(step)))
        own->map.reservation->reservation.access = step->call.access;
    if (!is_kept) {
        ledger_remove_map(ledger, own);
        return;
    }
    own->extent.failed = !step_passed(step);
    own->map.is_under_way = false;
    if (own->extent.on_host)
        holes_fill(&ledger->holes, step_span(step, step->outcome.sent_size));
    /* In a log, no patch has claimed the padding. */
    if (step->outcome.sent_size > own->extent.sent_size)
        ledger_grow_map(ledger, own, step->outcome.sent_size);
}

static void unmap(struct ledger *ledger, struct ledger_entry *map)
{
    if (map->extent.on_host) {
        map->map.reservation->reservation.has_hole = true;
        holes_add(&ledger->holes, span_of(0, map->extent.address, map->extent.sent_size));
    }
    ledger_remove_map(ledger, map);
}

void settle_unmapped(struct ledger *ledger, struct span span, uint64_t seq)
{
    struct ledger_entry *map = ledger_map_made_by(ledger, span, seq);
    if (map)
        unmap(ledger, map);
}

static void settle_unmap(struct ledger *ledger, const struct step *step)
{
    const struct span span = unmap_span(step);
    const bool takes_range =
        step->outcome.by_maps || !driver_has(step_driver(step), UNMAPS_FIRST_ONLY);
    LEDGER_FOR_EACH (map, ledger_next_map, ledger, span) {
        const bool is_first = map->extent.address == span.start && step_is_reserved(step);
        const bool is_taken = takes_range ? extent_is_inside(&map->extent, span) : is_first;
        if (is_taken && !map->map.is_under_way)
            unmap(ledger, map);
    }
    if (step->view.overlapped.seq)
        endings_note(&ledger->unmaps, step->seq, span.start, span.end - span.start);
}

static void settle_access(struct ledger *ledger, const struct step *step)
{
    const enum remap remap = set_remap(step);
    struct ledger_entry *reserved = ledger_reservation_at(ledger, step_span(step, 1));
    if (reserved)
        reserved->reservation.access = step->call.access;
    if (remap == REMAP_HARMLESS)
        return;

    const struct span span = step_span(step, step->call.size);
    const bool loses_others =
        !driver_has(step_driver(step), UNMAPS_FIRST_ONLY) && !step->outcome.by_maps;
    LEDGER_FOR_EACH (map, ledger_next_map, ledger, span) {
        const bool is_first = map->extent.seq == step->view.overlapped.seq;
        if (is_first && remap != REMAP_LOSES_HOST_MAP) {
            map->extent.has_offset = false;
            map->map.offset = 0;
        } else if (is_first || (loses_others && extent_is_inside(&map->extent, span))) {
            unmap(ledger, map);
        }
    }
}

static void settle_free(struct ledger *ledger, const struct step *step)
{
    LEDGER_FOR_EACH (entry, ledger_next_reservation, ledger, step_span(step, 1))
        if (entry->extent.seq == step->origin_seq && entry->extent.address == step->call.address)
            ledger_remove_reservation(ledger, entry);
    endings_note(&ledger->frees, step->seq, step->call.address, max_u64(step->call.size, 1));
}

static void settle_destroy(struct ledger *ledger, const struct step *step, bool gives_back)
{
    struct ledger_entry *physical = object_to_destroy(ledger, step);
    if (physical && gives_back)
        ledger_remove_physical(ledger, physical);
    else if (physical)
        ledger_recharge_physical(ledger, physical, 0);
    if (step->origin_seq && gives_back)
        endings_note(&ledger->destroys, step->seq, (uintptr_t)step->call.physical, 0);
}

void settle_end(struct ledger *ledger, struct step *step)
{
    const enum call_id id = step->call.id;
    const bool passed = step_passed(step);
    /* What is given back after the loader's teardown is no longer held, whatever the result. */
    const bool gives_back = passed || step->outcome.after_teardown;
    /* An Unmap with this result has failed to unbind, but has erased its maps. */
    const bool erases_maps = step->outcome.result == ZE_RESULT_ERROR_UNKNOWN;

    if (id == CALL_RESERVE && passed)
        settle_reserve(ledger, step);
    else if (id == CALL_CREATE && passed)
        settle_create(ledger, step);
    else if (id == CALL_MAP)
        settle_map(ledger, step);
    else if (id == CALL_UNMAP && (gives_back || erases_maps))
        settle_unmap(ledger, step);
    else if (id == CALL_FREE && gives_back)
        settle_free(ledger, step);
    else if (id == CALL_DESTROY)
        settle_destroy(ledger, step, gives_back);
    else if (id == CALL_SET_ACCESS && passed)
        settle_access(ledger, step);

    if (step->entry)
        heap_free(step->entry);
    step->entry = NULL;
    if (!gives_back)
        step->origin_seq = 0;
    ledger->totals.rewritten_calls += step_is_resized(step) || step->outcome.averted;
}
