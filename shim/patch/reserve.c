/* A reservation is grown so that a grown map has room in it, and keeps its aligned base under the
 * switch. Its Free names what the driver has. */
#include "patch/reserve.h"
#include "patch/refusal.h"

static void send(const struct patch *patch, struct step *step, size_t size, void **address)
{
    step->outcome.result = REAL(patch->loader, zeVirtualMemReserve)(
        step->call.context, (const void *)step->call.hint, size, address);
}

/* These drivers take an odd size, and then its grown map would have no room. They set the rounded
 * range aside anyway, so growing it costs nothing. Under the switch no map is grown. */
static bool grows_unrefused(const struct patch *patch, const struct step *step)
{
    return patch_grows(patch) && !facts_are_switched(&step->facts) &&
           driver_has(step_driver(step), RESERVES_CPU_PAGES) &&
           call_can_grow(&step->call, &step->facts);
}

/* NULL if it fails. */
static void *reserve_more(const struct patch *patch, const struct step *step, uintptr_t hint,
                          size_t size)
{
    void *address = NULL;
    const ze_result_t result = REAL(patch->loader, zeVirtualMemReserve)(
        step->call.context, (const void *)hint, size, &address);
    return result == ZE_RESULT_SUCCESS ? address : NULL;
}

static void release(const struct patch *patch, const struct step *step, void *address, size_t size)
{
    REAL(patch->loader, zeVirtualMemFree)(step->call.context, address, size);
}

/* Before 24.45 the driver gives a large reservation whole large pages, which the switch takes away.
 * This is the size that brings them back, or 0. */
static size_t size_in_large_pages(const struct step *step)
{
    const bool loses_them = facts_are_switched(&step->facts) &&
                            step->facts.of_size.page == RELEASED_LARGE_PAGE &&
                            !driver_has(step_driver(step), RESERVES_CPU_PAGES);
    return loses_them ? round_up(step->call.size, RELEASED_LARGE_PAGE) : 0;
}

/* Those drivers also lose the aligned base, and ignore hints. So the caller gets the aligned part
 * of a wider reservation. That is not safe beside another card: the driver drops a peer's view of a
 * reservation only if its own start is freed. */
static bool needs_wider_block(const struct step *step)
{
    const bool may_be_old = !driver_has(step_driver(step), RESERVES_CPU_PAGES) ||
                            (!step_driver(step)->is_known && !step->call.hint);
    return step->facts.of_size.page == RELEASED_LARGE_PAGE && may_be_old &&
           !step->facts.of_device.may_have_peers;
}

COLD static void move_into_wider_block(const struct patch *patch, struct step *step, void **address)
{
    struct block *block = &step->outcome.block;
    const size_t size = round_up(step->call.size, RELEASED_LARGE_PAGE) + RELEASED_LARGE_PAGE;
    void *wider = reserve_more(patch, step, 0, size);
    if (!wider)
        return;
    release(patch, step, *address, block->size ? block->size : step->outcome.sent_size);
    *block = (struct block){(uintptr_t)wider, size};
    *address = (void *)round_up((uintptr_t)wider, RELEASED_LARGE_PAGE);
}

/* On a Max, a power of two from 8 GiB is a page of its own even under the switch, and its Map needs
 * a base that Reserve does not promise. */
static bool needs_own_page(const struct step *step)
{
    const size_t largest_card = (size_t)128 << 30;
    const size_t page = step->facts.of_size.page;
    return page > RELEASED_LARGE_PAGE && page <= largest_card && !step->call.hint &&
           driver_has(step_driver(step), CHECKS_ADDRESSES);
}

/* A wider reservation shows where there is room, and a hint then asks for the aligned part. */
COLD static void move_to_own_page(const struct patch *patch, struct step *step, void **address)
{
    const size_t size = step->outcome.sent_size;
    const size_t page = step->facts.of_size.page;
    void *wider = reserve_more(patch, step, 0, size + 2 * page);
    if (!wider)
        return;
    release(patch, step, wider, size + 2 * page);
    void *moved = reserve_more(patch, step, round_up((uintptr_t)wider, page), size);
    if (!moved)
        return;
    step->outcome.has_moved = is_multiple((uintptr_t)moved, page);
    release(patch, step, step->outcome.has_moved ? *address : moved, size);
    *address = step->outcome.has_moved ? moved : *address;
}

void patch_reserve(const struct patch *patch, struct step *step, void **address)
{
    if (refusal_is_kept(step))
        return;
    /* Without a record of it, a changed reservation could not be freed later. */
    const bool may_change = step->view.complete;
    const size_t block_size = may_change ? size_in_large_pages(step) : 0;
    if (may_change && grows_unrefused(patch, step))
        step->outcome.sent_size = step->facts.of_size.legal_size;
    send(patch, step, block_size ? block_size : step->outcome.sent_size, address);
    const size_t grown_size = may_change ? patch_size_to_retry(patch, step) : 0;
    if (grown_size && !block_size) {
        step->outcome.was_retried = true;
        send(patch, step, step->outcome.sent_size = grown_size, address);
    }
    if (!step_passed(step) || !address)
        return;
    if (block_size > step->call.size)
        step->outcome.block = (struct block){(uintptr_t)*address, block_size};
    const bool is_off_its_page = !is_multiple((uintptr_t)*address, step->facts.of_size.page);
    if (facts_are_switched(&step->facts) && may_change && is_off_its_page) {
        if (needs_wider_block(step))
            move_into_wider_block(patch, step, address);
        else if (needs_own_page(step))
            move_to_own_page(patch, step, address);
    }
    step->call.address = (uintptr_t)*address;
}

void patch_free(const struct patch *patch, struct step *step)
{
    const struct view *view = &step->view;
    struct block freed = {step->call.address, step->call.size};
    if (step_names(step, &view->reservation)) {
        freed.size = step->outcome.sent_size = view->reservation.sent_size;
        freed = view->block.size ? view->block : freed;
    }
    step->outcome.result = REAL(patch->loader, zeVirtualMemFree)(
        step->call.context, (const void *)freed.address, freed.size);
}
