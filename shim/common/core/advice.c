#include "common/core/advice.h"

#include "common/core/fix.h"

static bool growth_can_help(const struct step *step, const struct finding *finding)
{
    const struct call *call = &step->call;
    return !(step->core->fix & FIX_GROW) && finding->cause == CAUSE_size_refused &&
           fix_can_grow(call) && !step->view.physical.on_host &&
           (call->id != CALL_UNMAP || step->view.maps_inside);
}

static bool has_own_reservation(const struct step *step, const struct finding *finding)
{
    const struct call *call = &step->call;
    if (finding->asked_size)
        return true; /* the graph pool reserves for each allocation */
    if (call->id == CALL_CREATE)
        return ledger_reservation_for(&step->core->ledger, call->size) != NULL;
    return call->id == CALL_MAP && extent_is_named(&step->view.reservation, call) &&
           call->offset == 0 && step->view.physical.size >= call->size;
}

/* Whether the device is known to be too small for what the program has held, with this call, if
 * only this size is rounded to the large page, or if all are. */
static bool overfills(const struct step *step, bool rounds_all)
{
    const struct call *call = &step->call;
    const struct account *account =
        accounts_find(&step->core->ledger.accounts, (uintptr_t)call->page_device);
    const struct account held = account ? *account : (struct account){0};
    const uint64_t more = call->id == CALL_CREATE ? call->legal_size : 0;
    const uint64_t needed = rounds_all
                                ? max_u64(held.peak_rounded, add_saturating(held.rounded, more))
                                : add_saturating(held.bytes, more);
    return call->device_memory && needed > call->device_memory;
}

static struct remedy choose(const struct step *step, const struct finding *finding)
{
    const struct core *core = step->core;
    const struct call *call = &step->call;
    if (call->pages.is_steady && call->legal_page > call->pages.large &&
        driver_has(call->driver, CHECKS_ADDRESSES))
        return (struct remedy){.advice = ADVICE_own_page};
    const bool can_grow = growth_can_help(step, finding);
    const bool asks = finding->query_size == 1 && call->pages.is_steady && !(core->fix & FIX_QUERY);
    if (!can_grow && !asks)
        return (struct remedy){.advice = ADVICE_caller_must_change};
    if (overfills(step, false))
        return (struct remedy){.advice = ADVICE_no_room};

    /* What the query fix does now, or was advised to do, may be all that keeps a pool aligned. */
    const bool needs_both = core->raised_an_answer || core->advised == FIX_AUTO;
    if (can_grow && !needs_both && has_own_reservation(step, finding))
        return (struct remedy){.advice = ADVICE_own_reservation, .mode = FIX_GROW};
    if (can_grow && !needs_both && !asks)
        return (struct remedy){.advice = ADVICE_no_query, .mode = FIX_GROW};
    /* Not query alone, which leaves a caller that ignores the answer where it was. */
    if (core->raised_an_answer || !overfills(step, true))
        return (struct remedy){.advice = ADVICE_may_pack, .mode = FIX_AUTO};
    return can_grow ? (struct remedy){.advice = ADVICE_auto_too_large, .mode = FIX_GROW}
                    : (struct remedy){.advice = ADVICE_no_room};
}

struct remedy advise(const struct step *step, const struct finding *finding)
{
    const struct call *call = &step->call;
    struct remedy remedy = choose(step, finding);
    if (remedy.mode == FIX_OFF)
        return remedy;
    step->core->advised = remedy.mode;
    if (call->id == CALL_CREATE)
        remedy.least_bytes = call->legal_size - call->size;
    return remedy;
}

struct remedy advise_on_memory(const struct step *step)
{
    return step->core->raised_an_answer
               ? (struct remedy){.advice = ADVICE_answer_raised, .mode = FIX_GROW}
               : (struct remedy){.advice = ADVICE_none_cheaper};
}

bool advice_supersedes(const struct remedy *later, const struct remedy *earlier)
{
    if (earlier->mode == FIX_AUTO)
        return later->advice == ADVICE_auto_too_large;
    return later->mode == FIX_AUTO &&
           (earlier->advice == ADVICE_own_reservation || earlier->advice == ADVICE_no_query);
}
