/* Chooses the cheapest mode that would get a refused call through. */
#include "common/rules/advice.h"
#include "common/ledger/effects.h"

static bool switch_is_free(const struct review *review)
{
    return review->fix != FIX_FIT && review->step->facts.of_device.switch_state == SWITCH_AVAILABLE;
}

/* No mode lets device memory have two addresses, or moves a map that is a page of its own
 * within a larger reservation. */
static bool is_beyond_any_mode(const struct step *step)
{
    const struct view *view = &step->view;
    const bool is_mapped_twice =
        step->call.id == CALL_MAP && view->physical_map.seq && !view->physical.on_host;
    const struct pages *pages = &step->facts.of_device.pages;
    const bool is_own_page = pages->is_steady && step->facts.of_size.page > pages->large;
    return is_mapped_twice || (is_own_page && !step_names(step, &view->reservation));
}

static bool fit_helps(const struct review *review)
{
    const struct step *step = review->step;
    return switch_is_free(review) && call_could_be_legal(&step->call, &step->facts);
}

/* A caller that asked about 1 byte would round to a larger answer. */
static bool auto_helps(const struct review *review, const struct finding *finding)
{
    const struct facts *facts = &review->step->facts;
    return finding->query_size == 1 && !(review->fix & FIX_QUERY) &&
           facts->of_device.pages.is_steady &&
           facts->of_size.legal_page <= facts->of_device.pages.large;
}

static bool grow_helps(const struct review *review, const struct finding *finding)
{
    const struct step *step = review->step;
    return !(review->fix & FIX_GROW) && finding->cause == CAUSE_size_refused &&
           !step->facts.on_host && call_can_grow(&step->call, &step->facts);
}

/* What the card must hold for the call to pass: as asked, and with every object in large pages. */
struct demand {
    uint64_t as_asked, rounded, peak_rounded;
    uint64_t capacity;
};

static struct demand demand_of(const struct review *review)
{
    const struct step *step = review->step;
    const struct account *account =
        accounts_find(&review->ledger->accounts, (uintptr_t)step->facts.page_device);
    struct demand demand = {.capacity = UINT64_MAX};
    if (step->call.id == CALL_CREATE) {
        demand.as_asked = step->call.size;
        demand.rounded = step->facts.of_size.legal_size;
    }
    if (account) {
        demand.as_asked = add_saturating(demand.as_asked, account->bytes - account->padding);
        demand.rounded = add_saturating(demand.rounded, account->rounded);
        demand.peak_rounded = max_u64(demand.rounded, account->peak_rounded);
        demand.capacity = account->card.size ? account->card.size : UINT64_MAX;
    }
    return demand;
}

static struct remedy choose(const struct review *review, struct finding *finding)
{
    const struct demand demand = demand_of(review);
    const bool by_fit = fit_helps(review);
    const bool by_auto = auto_helps(review, finding);
    const bool by_grow = grow_helps(review, finding);
    const struct step *step = review->step;
    const bool by_freed_fit = switch_can_be_freed(step->facts.of_device.switch_state) &&
                              call_could_be_legal(&step->call, &step->facts);
    if (is_beyond_any_mode(step) || !(by_fit || by_auto || by_grow || by_freed_fit))
        return (struct remedy){.advice = ADVICE_caller_must_change};
    if (demand.as_asked > demand.capacity)
        return (struct remedy){.advice = ADVICE_no_room};
    /* fit keeps other maps out of the rest of an object. And once one call needs auto, the later
     * ones are given the same advice where it holds. */
    const bool binds_rest = map_may_bind_rest(review->step);
    if (by_fit && !(by_auto && (binds_rest || review->history->needs_auto)))
        return (struct remedy){binds_rest ? ADVICE_taken_if_clear : ADVICE_taken_as_it_is,
                               .mode = FIX_FIT};
    /* Not query alone, which leaves a caller that ignores the answer where it was. */
    if (by_auto && demand.peak_rounded <= demand.capacity) {
        review->history->needs_auto = true;
        finding->held_physical = demand.as_asked;
        return (struct remedy){ADVICE_large_granule, FIX_AUTO,
                               subtract_to_zero(demand.rounded, demand.as_asked)};
    }
    if (by_grow)
        return (struct remedy){.advice = ADVICE_rounded_up, .mode = FIX_GROW};
    return by_freed_fit ? (struct remedy){.advice = ADVICE_taken_once_freed, .mode = FIX_FIT}
                        : (struct remedy){.advice = ADVICE_no_room};
}

void advise(const struct review *review, struct finding *finding)
{
    finding->remedy = choose(review, finding);
    finding->switch_state = review->step->facts.of_device.switch_state;
}

void advise_on_memory(const struct review *review, struct finding *finding)
{
    const bool raised = review->history->raised_an_answer;
    if (raised)
        finding->remedy = (struct remedy){ADVICE_answer_raised,
                                          .mode = switch_is_free(review) ? FIX_FIT : FIX_GROW};
    else if (switch_is_free(review))
        finding->remedy = (struct remedy){ADVICE_taken_as_it_is, .mode = FIX_FIT};
    else
        finding->remedy = (struct remedy){.advice = ADVICE_none_cheaper};
    finding->switch_state = review->step->facts.of_device.switch_state;
}

bool advice_supersedes(const struct remedy *later, const struct remedy *earlier)
{
    return later->mode == FIX_AUTO && (earlier->mode == FIX_FIT || earlier->mode == FIX_GROW) &&
           earlier->advice != ADVICE_answer_raised;
}
