/* Sends the calls that the fix has planned as several calls to the driver. */
#include "common/core/parts.h"
#include "live/observe.h"

static const void *piece_address(const struct cut *cut, uintptr_t start, enum piece piece)
{
    for (enum piece before = 0; before < piece; before++)
        start += cut->of[before];
    return (const void *)start;
}

/* Leaves neither an object nor a map behind if it fails. */
static ze_result_t map_piece(const struct loader *loader, struct step *step, enum piece piece)
{
    const struct call *call = &step->call;
    const void *address = piece_address(&step->pieces.cut, call->address, piece);
    ze_physical_mem_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC,
                                   .size = step->pieces.cut.of[piece]};
    ze_physical_mem_handle_t handle = step->pieces.handles[piece];
    ze_result_t result =
        handle ? ZE_RESULT_SUCCESS
               : REAL(loader, zePhysicalMemCreate)(call->context, call->device, &desc, &handle);
    if (result != ZE_RESULT_SUCCESS)
        return result;
    step->pieces.handles[piece] = handle;
    result =
        REAL(loader, zeVirtualMemMap)(call->context, address, desc.size, handle, 0, call->access);
    if (result_is_of_residency(result))
        REAL(loader, zeVirtualMemUnmap)(call->context, address, desc.size);
    return result;
}

/* The body goes first: if the driver refuses that, nothing else has been made yet. */
static ze_result_t map(const struct loader *loader, struct step *step)
{
    static const enum piece order[] = {PIECE_BODY, PIECE_HEAD, PIECE_TAIL};
    struct call *call = &step->call;
    const struct pieces before = step->pieces;
    const size_t *sizes = before.cut.of;
    ze_result_t result = ZE_RESULT_SUCCESS;
    size_t tried = 0;
    for (; tried < PIECE_COUNT && result == ZE_RESULT_SUCCESS; tried++)
        if (sizes[order[tried]])
            result = map_piece(loader, step, order[tried]);

    for (size_t i = 0; i < tried; i++) {
        const enum piece piece = order[i];
        const bool is_new = step->pieces.handles[piece] != before.handles[piece];
        if (result == ZE_RESULT_SUCCESS) {
            call->pieces += sizes[piece] != 0;
            call->created_bytes += is_new ? sizes[piece] : 0;
            continue;
        }
        const void *address = piece_address(&before.cut, call->address, piece);
        if (sizes[piece] && i + 1 < tried)
            REAL(loader, zeVirtualMemUnmap)(call->context, address, sizes[piece]);
        if (is_new)
            REAL(loader, zePhysicalMemDestroy)(call->context, step->pieces.handles[piece]);
    }
    return result;
}

static ze_result_t destroy(const struct loader *loader, struct step *step)
{
    struct call *call = &step->call;
    const ze_result_t result = REAL(loader, zePhysicalMemDestroy)(call->context, call->physical);
    for (enum piece piece = 0; result == ZE_RESULT_SUCCESS && piece < PIECE_COUNT; piece++)
        if (step->pieces.handles[piece] && step->pieces.handles[piece] != call->physical)
            REAL(loader, zePhysicalMemDestroy)(call->context, step->pieces.handles[piece]);
    return result;
}

/* Some drivers keep one attribute for a whole reservation, and apply it to a map only when it
 * changes. So it is changed back before each piece but the first, unless mapping that piece again
 * would do it harm. */
static ze_result_t set_access(const struct loader *loader, const struct step *step,
                              const struct extent *map, const void *address, size_t size)
{
    const struct call *call = &step->call;
    ze_pfnVirtualMemSetAccessAttribute_t set = REAL(loader, zeVirtualMemSetAccessAttribute);
    if (call->pieces && driver_has(call->driver, ACCESS_REMAPS) &&
        step->view.access != call->access && !map->has_offset && !map->on_host)
        set(call->context, address, size, step->view.access);
    return set(call->context, address, size, call->access);
}

/* Sends an Unmap or a SetAccessAttribute for the pieces of one map that lie in `span`. */
static ze_result_t send_to_map(const struct loader *loader, struct step *step,
                               const struct ledger_entry *map, struct span span)
{
    struct call *call = &step->call;
    ze_result_t result = ZE_RESULT_SUCCESS;
    for (enum piece piece = 0; piece < PIECE_COUNT; piece++) {
        const size_t size = map->map.cut.of[piece];
        const void *address = piece_address(&map->map.cut, map->extent.address, piece);
        if (!size || (uintptr_t)address < span.start ||
            min_u64((uintptr_t)address + size, extent_end(&map->extent)) > span.end)
            continue;
        const ze_result_t of_piece =
            call->id == CALL_UNMAP ? REAL(loader, zeVirtualMemUnmap)(call->context, address, size)
                                   : set_access(loader, step, &map->extent, address, size);
        result = result ? result : of_piece;
        call->pieces++;
    }
    return result;
}

/* Copies the first map that starts at `from` or later, and meets `span`. */
static bool copy_next_map(struct span span, uintptr_t from, struct ledger_entry *copy)
{
    span.start = max_u64(span.start, from);
    state_lock();
    const struct ledger_entry *map = NULL;
    while ((map = ledger_next_map(&state_core.ledger, map, span)) && map->extent.address < from)
        continue;
    if (map)
        *copy = *map;
    state_unlock();
    return map != NULL;
}

/* Goes on past a failure, so that as little as possible is left half done. */
static ze_result_t send_range(const struct loader *loader, struct step *step)
{
    struct call *call = &step->call;
    const bool unmaps = call->id == CALL_UNMAP;
    const struct span span =
        unmaps ? view_unmapped_span(&step->view, call) : call_span(call, call->size);
    ze_result_t result = ZE_RESULT_SUCCESS;
    struct ledger_entry map;
    for (uintptr_t from = 0; copy_next_map(span, from, &map); from = map.extent.address + 1) {
        if (unmaps && !extent_is_inside(&map.extent, span))
            continue;
        const ze_result_t of_map = send_to_map(loader, step, &map, span);
        result = result ? result : of_map;
        if (unmaps && of_map == ZE_RESULT_SUCCESS) {
            state_lock();
            settle_drop_map(&state_core.ledger, call, map.extent.address, map.extent.seq);
            state_unlock();
        }
    }
    /* A range that holds no whole piece can lose none. */
    if (!unmaps && !call->pieces)
        return REAL(loader, zeVirtualMemSetAccessAttribute)(
            call->context, (const void *)call->address, call->size, call->access);
    return result;
}

ze_result_t pieces_send(const struct loader *loader, struct step *step)
{
    return (step->call.id == CALL_MAP       ? map
            : step->call.id == CALL_DESTROY ? destroy
                                            : send_range)(loader, step);
}
