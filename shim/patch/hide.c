/* Takes the padding out of the driver's answers. */
#include "patch/hide.h"
#include "os/state_lock.h"

/* Released drivers answer with the size of the whole reservation; the specification, and later
 * ones, with the run of equal maps from the address. Such a run ends where padding starts. */
static size_t unpadded_extent(const struct patch *patch, const struct step *step, size_t answer)
{
    const struct extent *reservation = &step->view.reservation;
    const size_t whole = step->view.block.size ? step->view.block.size : reservation->sent_size;
    /* A size that the driver would have taken without its switch, it would have rounded itself. */
    const bool is_rounded = step->view.block.size && !reservation->is_averted;
    const size_t shown = round_up(reservation->size, is_rounded ? RELEASED_LARGE_PAGE : 1);
    /* It may have given the block more addresses than were asked for. */
    if (answer == whole || (answer > whole && step->view.block.size))
        return shown;
    if (answer > whole)
        return answer;
    struct span run = step_span(step, answer);
    if (whole > reservation->size && run.start < extent_end(reservation))
        run.end = min_u64(run.end, extent_end(reservation));
    state_lock();
    LEDGER_FOR_EACH (map, ledger_next_claim, patch->ledger, run)
        if (extent_padding(&map->extent) && extent_end(&map->extent) > run.start)
            run.end = min_u64(run.end, extent_end(&map->extent));
    state_unlock();
    return run.end - run.start;
}

void patch_get_access(const struct patch *patch, struct step *step,
                      ze_memory_access_attribute_t *access, size_t *extent)
{
    struct call *call = &step->call;
    step->outcome.result = REAL(patch->loader, zeVirtualMemGetAccessAttribute)(
        call->context, (const void *)call->address, call->size, access, extent);
    if (!step_passed(step) || !access || !extent)
        return;
    call->access = *access;
    if (patch_grows(patch))
        *extent = unpadded_extent(patch, step, *extent);
}

/* The grown map that holds this address, in its bytes or its padding; `seq` is 0 for none. */
static struct extent grown_map_at(const struct patch *patch, const void *address)
{
    struct extent found = {0};
    if (!patch_grows(patch))
        return found;
    state_lock();
    LEDGER_FOR_EACH (map, ledger_next_claim, patch->ledger, span_of(0, (uintptr_t)address, 1))
        if (extent_padding(&map->extent))
            found = map->extent;
    state_unlock();
    return found;
}

/* For an address in padding, ask about a dummy one, so that the driver answers "unknown". */
static const void *address_to_ask(const void *address, const struct extent *grown)
{
    static const char dummy;
    return grown->seq && (uintptr_t)address >= extent_end(grown) ? &dummy : address;
}

ze_result_t patch_address_range(const struct patch *patch, ze_context_handle_t context,
                                const void *address, void **base, size_t *size)
{
    const struct extent grown = grown_map_at(patch, address);
    const ze_result_t result = REAL(patch->loader, zeMemGetAddressRange)(
        context, address_to_ask(address, &grown), base, size);
    if (result == ZE_RESULT_SUCCESS && grown.seq && size && *size == grown.sent_size)
        *size = grown.size;
    return result;
}

ze_result_t patch_allocation_properties(const struct patch *patch, ze_context_handle_t context,
                                        const void *address,
                                        ze_memory_allocation_properties_t *properties,
                                        ze_device_handle_t *device)
{
    const struct extent grown = grown_map_at(patch, address);
    return REAL(patch->loader, zeMemGetAllocProperties)(context, address_to_ask(address, &grown),
                                                        properties, device);
}

ze_result_t patch_physical_properties(const struct patch *patch, ze_context_handle_t context,
                                      ze_physical_mem_handle_t physical,
                                      struct _ze_physical_mem_properties_t *properties)
{
    const ze_result_t result =
        REAL(patch->loader, zePhysicalMemGetProperties)(context, physical, properties);
    if (result != ZE_RESULT_SUCCESS || !properties || !patch_grows(patch))
        return result;
    state_lock();
    const struct ledger_entry *object = ledger_physical(patch->ledger, physical);
    if (object && extent_padding(&object->extent))
        ((struct physical_properties *)(void *)properties)->size = object->extent.size;
    state_unlock();
    return result;
}
