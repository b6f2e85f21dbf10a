/* Describes each account's card, and decides when a stack is worth taking. */
#include "live/cards.h"
#include "live/ask.h"
#include "live/state.h"
#include "os/guest.h"
#include "os/process.h"
#include "os/stack.h"

#define MIB (UINT64_C(1) << 20)

enum {
    CHARGES_AFTER_PEAK = 1000 /* which all get a stack */
};

static bool is_described(const struct account *account)
{
    return account->has_card || account->key.start == ACCOUNT_HOST;
}

struct account *cards_find(ze_device_handle_t device)
{
    struct account *account = accounts_find(&state.ledger.accounts, accounts_key(device));
    return account && is_described(account) ? account : NULL;
}

static void set_card(struct account *account, const struct card *card, struct account *whole)
{
    if (!account || account->has_card) /* another thread was quicker */
        return;
    account->card = *card;
    account->whole = account->objects ? NULL : whole;
    account->has_card = true;
    struct account *host =
        card->is_integrated ? accounts_open(&state.ledger.accounts, ACCOUNT_HOST) : NULL;
    account->beside = host;
    if (host)
        host->beside = account;
}

COLD static void describe(const struct loader *loader, struct account *account,
                          ze_device_handle_t device, bool is_proven)
{
    KEEP_ERRNO;
    struct card card;
    struct card of_whole;
    ze_device_handle_t parent = ask_card(loader, device, is_proven, &card);
    if (!parent)
        return;
    if (parent != device)
        ask_card(loader, parent, true, &of_whole);
    state_lock();
    struct account *whole =
        parent == device ? NULL : accounts_open(&state.ledger.accounts, (uintptr_t)parent);
    set_card(whole, &of_whole, NULL);
    set_card(account, &card, whole);
    state_unlock();
}

struct account *cards_open(const struct loader *loader, ze_device_handle_t device, bool is_proven)
{
    state_lock();
    struct account *account = accounts_open(&state.ledger.accounts, accounts_key(device));
    const bool is_new = account && !is_described(account);
    state_unlock();
    if (is_new)
        describe(loader, account, device, is_proven);
    return account;
}

/* A stack is spared in an account that has stopped peaking, as none with a leak does, while little
 * is held without one. Half of that allowance is kept for the smallest objects, where it spares the
 * most stacks. */
bool cards_want_stack(struct account *account, size_t size)
{
    account = account_whole(account);
    const uint64_t card = account->card.size ? account->card.size : 16384 * MIB;
    const bool is_peaking = account->bytes + size > account->peak ||
                            account->moment.charges - account->charges_at_peak < CHARGES_AFTER_PEAK;
    const uint64_t allowance = max_u64(card / 128, account->peak / 32);
    const bool is_tiny = size < allowance / 128;
    return size >= card / 256 || is_peaking ||
           account->untraced + size > (is_tiny ? allowance : allowance / 2);
}

NOINLINE struct trace cards_trace(const void *caller)
{
    const struct frames *call_path = stack_call_path(NULL, true);
    return (struct trace){call_path ? call_path : stack_call_path(caller, false),
                          process_time_ns()};
}

void cards_note_time(struct account *account, uint64_t time_ns)
{
    struct moment *moment = &account_whole(account)->moment;
    moment->time_ns = time_ns;
    moment->clock = process_time_ns;
}
