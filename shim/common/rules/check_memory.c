/* Says which memory has run out, who holds it, and whether the fix may be why. */
#include "common/rules/check_memory.h"
#include "common/rules/advice.h"
#include "common/rules/shortage.h"

static bool draws_on_host(const struct step *step)
{
    const bool host_has_failed = step->outcome.result == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    if (step->call.id == CALL_MAKE_RESIDENT && step->call.device)
        return false;
    if (call_is(step->call.id, ORDINARY_CALLS))
        return !step->call.device || host_has_failed;
    return step->facts.on_host || step->view.physical.on_host;
}

static struct account *account_of(const struct review *review)
{
    const struct step *step = review->step;
    const uint64_t key = accounts_key(draws_on_host(step) ? NULL : step->facts.device);
    return accounts_find(&review->ledger->accounts,
                         step->call.id == CALL_RESERVE ? ACCOUNT_ADDRESSES : key);
}

/* All 0 until the call's device has been allocated on. */
static const struct card *card_of(const struct review *review)
{
    static const struct card unknown;
    const struct facts *facts = &review->step->facts;
    const struct account *account =
        accounts_find(&review->ledger->accounts,
                      (uintptr_t)(facts->page_device ? facts->page_device : facts->device));
    return account ? &account->card : &unknown;
}

/* A sub-device's own account counts only where that is the one that is too small. Pinned memory
 * that overfills an integrated GPU is that GPU's matter. */
static struct account *short_account_of(const struct review *review, enum cause cause,
                                        uint64_t wanted)
{
    struct account *account = account_of(review);
    if (cause == CAUSE_device_overfilled && !account->has_card)
        return account->beside;
    const bool is_short = account && account->card.size &&
                          add_saturating(account_load(account), wanted) > account->card.size;
    return is_short ? account : account_whole(account);
}

NOINLINE static void add_account(const struct review *review, struct finding *finding,
                                 struct account *account)
{
    const bool is_of_addresses = review->step->call.id == CALL_RESERVE;
    finding->has_account = true;
    finding->is_of_host =
        !is_of_addresses && draws_on_host(review->step) && !(account && account->has_card);
    if (!account)
        return;
    *(is_of_addresses ? &finding->held_reserved : &finding->held_physical) = account->bytes;
    finding->added_bytes = account->padding;
    finding->device_memory = account->card.size;
    if (account->has_card) {
        finding->held_pinned = account_load(account) - account->bytes;
        finding->card_name = account->card.name;
        finding->card_position = account->card.position;
        finding->card_number = account->card.number;
    }
    account = account_whole(account);
    const struct branch *unknown = interval_at(&account->branches.others, 0);
    finding->without_holder = (unknown ? unknown->now.bytes : 0) + account->spared;
    account_largest_holders(account, false, finding->holders, COUNT_OF(finding->holders));
    account_largest_paths(account, finding->paths, NULL);
    INTERVAL_FOR_ALL (const struct account, other, &review->ledger->accounts.by_key)
        if (other == account || account->key.start == ACCOUNT_HOST)
            finding->borrowed += other->borrowed;
}

/* The tool makes an error of the finding, should the process end before one passes. */
static void note_failure(const struct review *review)
{
    struct account *account = account_whole(account_of(review));
    if (account)
        account->is_failing = review->ledger->accounts.has_failure = true;
}

/* A driver may back an object only when it is first mapped or made resident. If that call runs out,
 * this gives the object's charge, and else NULL. */
static const struct charge *unbacked_object(const struct review *review, enum cause cause)
{
    const struct call *call = &review->step->call;
    if (cause != CAUSE_device_memory_full)
        return NULL;
    if (call->id == CALL_MAKE_RESIDENT)
        return allocations_charge_of(&review->ledger->allocations, call->address, call->size);
    const struct ledger_entry *object =
        call->id == CALL_MAP ? ledger_physical(review->ledger, call->physical) : NULL;
    return object && !object->physical.is_refunded ? &object->physical.charge : NULL;
}

/* What the call asks for, beyond what is held. */
static uint64_t bytes_asked(const struct review *review, enum cause cause)
{
    const struct step *step = review->step;
    const struct charge *unbacked = unbacked_object(review, cause);
    if (unbacked)
        return unbacked->bytes;
    const bool is_new =
        call_is(step->call.id, ON(CREATE) | ALLOC_CALLS) && cause != CAUSE_device_overfilled;
    return is_new ? step->outcome.sent_size : 0;
}

/* So that the finding reads as if the object's Create had failed. */
static void leave_out(struct finding *finding, const struct charge *object)
{
    const struct branch *leaf = object->branch;
    const struct frames *call_path = leaf ? leaf->frames : NULL;
    finding->held_physical = subtract_to_zero(finding->held_physical, object->bytes);
    if (leaf && !call_path)
        finding->without_holder = subtract_to_zero(finding->without_holder, object->bytes);
    for (struct held_path *path = finding->paths; call_path && path < finding->paths + PATHS_LISTED;
         path++)
        if (path->frames == call_path && path->source == leaf->source)
            path->held = (struct amount){path->held.bytes - object->bytes, path->held.count - 1};
    for (size_t i = 0; call_path && call_path->count && i < COUNT_OF(finding->holders); i++) {
        struct holder *holder = &finding->holders[i];
        if (holder->module && strcmp(holder->module, path_base(call_path->items[0].module)) == 0)
            holder->bytes = subtract_to_zero(holder->bytes, object->bytes);
    }
}

/* Whether the call might have passed had the fix added nothing, and raised no answer. */
static bool fix_may_be_why(const struct review *review, const struct finding *finding,
                           uint64_t asked)
{
    const struct step *step = review->step;
    const bool raised = review->history->raised_an_answer;
    if (!raised && !finding->added_bytes)
        return false;
    if (step->call.id == CALL_RESERVE)
        return finding->held_reserved > step->call.size;
    const uint64_t wanted = add_saturating(finding->held_physical, asked);
    /* The driver keeps a few hundredths of a card for itself. */
    const bool holds_too_little =
        add_saturating(wanted, finding->borrowed) < finding->device_memory / 10 * 9;
    if (finding->is_of_host || finding->cause == CAUSE_peer_not_resident || holds_too_little)
        return false;
    /* Rounding to a raised answer adds less than a large page to each physical object. */
    const struct pages *pages = &step->facts.of_device.pages;
    const uint64_t objects = review->ledger->held.physicals + (step->call.id == CALL_CREATE);
    const uint64_t rounding = raised ? objects * (pages->large - pages->small) : 0;
    const uint64_t without_fix = subtract_to_zero(wanted, finding->added_bytes + rounding);
    return !finding->device_memory || without_fix <= finding->device_memory;
}

COLD static void add_shortage(struct review *review, enum cause cause)
{
    const struct step *step = review->step;
    const uint64_t asked = bytes_asked(review, cause);
    const struct charge *unbacked = unbacked_object(review, cause);
    struct account *account = short_account_of(review, cause, unbacked ? 0 : asked);
    struct finding *finding = review_add(review, RULE_OUT_OF_MEMORY, cause);
    add_account(review, finding, account);
    if (unbacked)
        leave_out(finding, unbacked);
    if (cause != CAUSE_device_overfilled)
        note_failure(review);
    if (cause != CAUSE_host_memory_full && step->call.id != CALL_RESERVE)
        shortage_explain(finding, account, asked, review->ledger->allocations.ipc_closes);
    finding->added_bytes += review->history->added_to_async_mallocs;
    if (!step_passed(step))
        finding->added_bytes += subtract_to_zero(step->outcome.sent_size, step->call.size);
    if (fix_may_be_why(review, finding, asked)) {
        finding->rule = RULE_FIX_OUT_OF_MEMORY;
        advise_on_memory(review, finding);
    } else if (review->history->raised_an_answer) {
        finding->granularity = step->facts.of_device.pages.large;
    }
}

/* Each way to lift the limit is advised only where it works, and is not in use already. */
static enum cause limit_cause(const struct call *call, const struct card *card)
{
    const struct waivers *waivers = &call->waivers;
    const bool on_host = call->id == CALL_ALLOC_HOST;
    const bool exceeds_card = !on_host && card->size && call->size > card->size;
    if (on_host && waivers->descriptor_is_late && !waivers->by_driver_variable)
        return CAUSE_relaxed_too_late;
    if (waivers->by_descriptor || waivers->by_driver_variable || exceeds_card)
        return CAUSE_above_device_memory;
    if (on_host)
        return CAUSE_above_host_limit;
    if (waivers->by_adapter_variable)
        return CAUSE_above_limit_not_sycl;
    return card->max_allocation ? CAUSE_above_allocation_limit : CAUSE_above_unknown_limit;
}

static bool has_run_out(const struct step *step)
{
    const ze_result_t result = step->outcome.result;
    /* Intel's driver gives the same results for an import that fails, and for an offset that it
     * cannot bind. */
    const bool has_other_meaning =
        step->call.is_import || step->view.physical.is_import || step->call.offset;
    return (result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ||
            result == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY) &&
           call_is(step->call.id, MAKING_CALLS | ORDINARY_CALLS) && !has_other_meaning;
}

static bool peer_has_failed(const struct review *review)
{
    const struct step *step = review->step;
    if (step->call.id != CALL_MAKE_RESIDENT)
        return false;
    const struct charge *charge =
        allocations_charge_of(&review->ledger->allocations, step->call.address, step->call.size);
    struct account *device = accounts_find(&review->ledger->accounts, (uintptr_t)step->call.device);
    const bool could_not =
        has_run_out(step) || step->outcome.result == ZE_RESULT_ERROR_INVALID_ARGUMENT;
    return could_not && charge && device && account_is_peer(charge->account, device);
}

/* A start hint leads to the GPU's own addresses, of which each card has a share. */
static bool cards_divide_addresses(const struct review *review)
{
    const struct step *step = review->step;
    const struct account *addresses = account_of(review);
    const bool holds_little = !addresses || addresses->bytes < step->call.size / 2;
    return holds_little && step->call.hint && step->facts.of_device.may_have_peers;
}

COLD static void check_failed_call(struct review *review)
{
    const struct step *step = review->step;
    if (call_is(step->call.id, ALLOC_CALLS) &&
        step->outcome.result == ZE_RESULT_ERROR_UNSUPPORTED_SIZE) {
        const struct card *card = card_of(review);
        struct finding *finding =
            review_add(review, RULE_ALLOCATION_LIMIT, limit_cause(&step->call, card));
        add_account(review, finding, account_whole(account_of(review)));
        finding->device_memory = card->size;
        finding->max_allocation = card->max_allocation;
        note_failure(review);
    } else if (peer_has_failed(review)) {
        add_shortage(review, CAUSE_peer_not_resident);
    } else if (has_run_out(step) && step->call.id == CALL_RESERVE) {
        add_shortage(review, cards_divide_addresses(review) ? CAUSE_address_space_divided
                                                            : CAUSE_address_space_full);
    } else if (has_run_out(step)) {
        add_shortage(review,
                     draws_on_host(step) ? CAUSE_host_memory_full : CAUSE_device_memory_full);
    }
}

static void check_excess(struct review *review)
{
    struct account *account = account_newly_overfull(account_of(review));
    if (!account)
        return;
    account->told_of_excess = account_whole(account)->told_of_excess = true;
    if (!review->count || review->findings[0].cause != CAUSE_larger_than_device)
        add_shortage(review, CAUSE_device_overfilled);
}

void check_memory_before(struct review *review)
{
    const struct step *step = review->step;
    if (step->call.id != CALL_CREATE || step->facts.on_host)
        return;
    const uint64_t capacity = card_capacity(card_of(review)->size);
    if (!capacity || step->call.size <= capacity)
        return;
    /* A size that does not fit its page is refused before it can do harm, unless it is fixed. */
    const struct pages *pages = &step->facts.of_device.pages;
    const size_t own_page = step->facts.of_size.page ? step->facts.of_size.page : pages->large;
    const bool is_fixed = (review->fix & FIX_GROW) && call_can_grow(&step->call, &step->facts);
    if (is_fixed || is_multiple(step->call.size, own_page))
        add_shortage(review, CAUSE_larger_than_device);
}

void check_memory_after(struct review *review)
{
    const struct step *step = review->step;
    if (step_passed(step) && step->call.id == CALL_CREATE)
        accounts_end_failures(&review->ledger->accounts);
    if (step_passed(step) && call_is(step->call.id, ON(CREATE) | ALLOC_CALLS))
        check_excess(review);
    else if (!step_passed(step) && step->call.size && review->count == 0)
        check_failed_call(review);
}
