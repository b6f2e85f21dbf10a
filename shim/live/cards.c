/* Decides when a stack is worth taking, and when an account is worth a record. */
#include "live/cards.h"
#include "live/ask.h"
#include "live/session.h"
#include "live/state.h"
#include "os/guest.h"
#include "os/process.h"
#include "os/stack.h"
#include "output/record.h"
#include "output/setup.h"

#define MIB (UINT64_C(1) << 20)

COLD static void describe(const struct loader *loader, struct account *account,
                          ze_device_handle_t device)
{
    KEEP_ERRNO;
    state_unlock();
    const struct card card = ask_card(loader, device);
    state_lock();
    if (!account->has_card)
        account->card = card;
    account->has_card = true;
}

struct account *cards_account(const struct loader *loader, ze_device_handle_t device)
{
    struct account *account = accounts_open(&state_ledger.accounts, accounts_key(device));
    if (account && device && !account->has_card)
        describe(loader, account, device);
    return account;
}

/* A stack costs as much as ten small allocations. It is taken for what is large, for what takes the
 * account to a new peak, as every leak does, and for 1 MiB or more on a card that fills. */
const struct frames *cards_maker(const struct account *account, size_t size,
                                 const struct frames *quick)
{
    const uint64_t card = account && account->card.size ? account->card.size : 16384 * MIB;
    if (!account || (size < card / 256 && account->bytes + size <= account->peak &&
                     (size < MIB || account->bytes < card / 8)))
        return quick;
    state_unlock();
    KEEP_ERRNO;
    const struct frames *maker = stack_maker(NULL, true);
    state_lock();
    return maker ? maker : quick;
}

COLD static void write_record(struct account *account, uint64_t now)
{
    KEEP_ERRNO;
    const struct account copy = *account;
    const struct totals totals = state_ledger.totals;
    const uint64_t allocations = state_ledger.allocations.made;
    struct holder holders[HOLDERS_LOGGED] = {0};
    account_largest_holders(account, true, holders, COUNT_OF(holders));
    account->logged = (__typeof__(account->logged)){account->bytes, account->peak, now,
                                                    account->logged.count + 1};
    state_unlock();
    session_begin_log();
    if (setup.has_log) /* the settings have just been read again */
        record_memory(&copy, holders, &totals, allocations);
    state_lock();
}

/* A record is written when the peak has grown by a sixteenth. Other changes of that size get one
 * too, at a pace that halves every 32 records, so that a long job's log stays short. */
void cards_log(struct account *account, bool is_urgent)
{
    if (!account || !account->has_card || !setup.has_log)
        return;
    const uint64_t notable = max_u64(account->logged.peak / 16, account->logged.count ? MIB : 0);
    const bool has_peaked = is_urgent || account->peak - account->logged.peak > notable;
    const uint64_t change = max_u64(account->bytes, account->logged.bytes) -
                            min_u64(account->bytes, account->logged.bytes);
    if (!has_peaked && (change <= notable || setup.record != DETAIL_CALLS))
        return;
    const uint64_t now = process_time_ns();
    if (has_peaked || now - account->logged.time_ns >=
                          (UINT64_C(100000) << min_u64(account->logged.count / 32, 30)) - 100000)
        write_record(account, now);
}

struct totals cards_log_all(void)
{
    if (state_is_held())
        return (struct totals){0};
    state_lock();
    INTERVAL_FOR_ALL (struct account, account, &state_ledger.accounts.by_key)
        cards_log(account, true);
    const struct totals totals = state_ledger.totals;
    state_unlock();
    return totals;
}
