/* The one source of advice on fix modes.
 *
 * A program stops at its first refusal, and callers that round to, multiply or ignore an answer
 * make the same calls until then. So advice rests on what the ledger shows, and its cost is a
 * lower bound. */
#include "common/core/parts.h"

/* Whether the fit fix would have got this call through, as far as the ledger shows. */
static bool fit_can_help(const struct step *step, const struct finding *finding)
{
    const struct call *call = &step->call;
    const struct extent *physical = &step->view.physical;
    if (step->core->fix == FIX_FIT || !call_could_be_legal(call) || call->host_memory)
        return false;
    if (call->id != CALL_MAP)
        return call->id == CALL_UNMAP
                   ? step->view.maps_inside || view_is_reserved(&step->view, call)
                   : fix_can_grow(call);
    if (finding->cause == CAUSE_touches_padding)
        return !step->view.obstacle.is_shared;
    if (!call->offset && call->size == physical->size && !physical->is_shared &&
        !physical->was_mapped)
        return true;
    /* It grows any other map, as the grow fix does. */
    return finding->cause == CAUSE_size_refused && !(step->core->fix & FIX_GROW) &&
           !physical->on_host;
}

/* What pieces cannot serve, one grown object can, unless its padding would meet a neighbour. */
static bool one_object_can_help(const struct step *step, const struct finding *finding, bool asks)
{
    const struct view *view = &step->view;
    const size_t size = view->physical.seq ? view->physical.size : view->overlapped.size;
    const uintptr_t address = view->overlapped.seq ? view->overlapped.address : step->call.address;
    return (finding->cause == CAUSE_part_of_pieces || finding->cause == CAUSE_pieces_not_shared) &&
           (view->reservation.size == size ||
            (!asks && (!view->reservation.seq || is_multiple(address, step->call.pages.large))));
}

static struct account account_of(const struct step *step)
{
    const struct account *account =
        interval_at(&step->core->ledger.accounts, (uintptr_t)step->call.page_device);
    return account ? *account : (struct account){0};
}

static bool overfills(const struct step *step, uint64_t needed)
{
    return step->call.device_memory && needed > step->call.device_memory;
}

struct remedy advise(const struct step *step, struct finding *finding)
{
    struct core *core = step->core;
    const struct call *call = &step->call;
    const struct account held = account_of(step);
    const bool is_new = call->id == CALL_CREATE;
    const uint64_t needed = add_saturating(held.bytes - held.padding, is_new ? call->size : 0);
    const uint64_t rounded = add_saturating(held.rounded, is_new ? call->legal_size : 0);
    const bool asks = finding->query_size == 1 && call->pages.is_steady &&
                      !(core->fix & FIX_QUERY) && call->legal_page <= call->pages.large;
    const bool fit_helps = fit_can_help(step, finding);
    if (one_object_can_help(step, finding, asks))
        return (struct remedy){.advice = ADVICE_one_object, .mode = FIX_GROW};
    if (!fit_helps && !asks)
        return (struct remedy){.advice = ADVICE_caller_must_change};
    if (overfills(step, needed))
        return (struct remedy){.advice = ADVICE_no_room};
    /* Once one call needs auto, the later ones are given the same advice where it holds. */
    if (fit_helps && !(asks && core->needs_auto))
        return (struct remedy){.advice = ADVICE_pieces, .mode = FIX_FIT};
    if (overfills(step, max_u64(rounded, held.peak_rounded)))
        return (struct remedy){.advice = ADVICE_no_room};

    /* Not query alone, which leaves a caller that ignores the answer where it was. */
    core->needs_auto = true;
    finding->held_physical = needed;
    return (struct remedy){ADVICE_large_granule, FIX_AUTO, subtract_to_zero(rounded, needed)};
}

struct remedy advise_on_memory(const struct step *step)
{
    return step->core->raised_an_answer
               ? (struct remedy){.advice = ADVICE_answer_raised, .mode = FIX_FIT}
               : (struct remedy){.advice = ADVICE_none_cheaper};
}

bool advice_supersedes(const struct remedy *later, const struct remedy *earlier)
{
    if (earlier->mode == FIX_AUTO)
        return later->advice == ADVICE_auto_too_large;
    return later->mode == FIX_AUTO &&
           (earlier->advice == ADVICE_pieces || earlier->advice == ADVICE_own_reservation ||
            earlier->advice == ADVICE_no_query);
}
