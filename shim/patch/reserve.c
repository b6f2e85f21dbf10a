/* A reservation is grown so that a grown map has room in it, and keeps its aligned base under the
 * switch. Its Free names what the driver has. */
#include "patch/reserve.h"
#include "patch/negative.h"

static void send(const struct patch *patch, struct step *step, size_t size, void **address)
{
    step->outcome.sent_size = size;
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

/* Makes a wider reservation, and gives the caller the aligned part of that. If that fails, the
 * first one stays. */
COLD static void realign(const struct patch *patch, struct step *step, void **address)
{
    const struct call *call = &step->call;
    const size_t size = step->outcome.sent_size;
    const size_t page = step->facts.of_size.page;
    void *wider = NULL;
    if (REAL(patch->loader, zeVirtualMemReserve)(call->context, (const void *)call->hint,
                                                 size + page, &wider) != ZE_RESULT_SUCCESS)
        return;
    REAL(patch->loader, zeVirtualMemFree)(call->context, *address, size);
    step->outcome.block = (struct block){(uintptr_t)wider, size + page};
    *address = (void *)round_up((uintptr_t)wider, page);
}

/* On a Max, a power of two from 8 GiB is a page of its own even under the switch, and its Map needs
 * a base that Reserve does not promise. No card holds a larger chunk than this. */
#define LARGEST_OWN_PAGE ((size_t)128 << 30)

/* Before 24.45 the switch costs a large reservation its alignment. A caller that is given the start
 * that it asked for has nothing to miss. */
static bool needs_aligning(const struct step *step, uintptr_t address)
{
    const size_t page = step->facts.of_size.page;
    const bool is_own_page = page > RELEASED_LARGE_PAGE && page <= LARGEST_OWN_PAGE &&
                             driver_has(step_driver(step), CHECKS_ADDRESSES);
    return facts_are_switched(&step->facts) && (page == RELEASED_LARGE_PAGE || is_own_page) &&
           !is_multiple(address, page) && address != step->call.hint;
}

void patch_reserve(const struct patch *patch, struct step *step, void **address)
{
    if (negative_is_refused(step))
        return;
    /* Without a record of it, a changed reservation could not be freed later. */
    const bool may_change = step->view.complete;
    const size_t legal_size = step->facts.of_size.legal_size;
    send(patch, step, may_change && grows_unrefused(patch, step) ? legal_size : step->call.size,
         address);
    if (may_change && patch_may_grow(patch, step)) {
        step->outcome.was_retried = true;
        send(patch, step, legal_size, address);
    }
    if (!step_passed(step) || !address)
        return;
    if (may_change && needs_aligning(step, (uintptr_t)*address))
        realign(patch, step, address);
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
