/* Decides when a stack is worth taking, and when an account is worth a record. */
#include "live/cards.h"
#include "live/ask.h"
#include "live/session.h"
#include "live/state.h"
#include "live/transit.h"
#include "os/guest.h"
#include "os/process.h"
#include "os/stack.h"
#include "output/publish.h"
#include "output/setup.h"

#include <unistd.h>

#define MIB (UINT64_C(1) << 20)

enum {
    CHARGES_AFTER_PEAK = 1000, /* which all get a stack */
    MOST_FOR_REFUSALS = 500    /* records of one account, after which a refusal gets none */
};

/* Under the state lock. */
static pid_t first_pid; /* that logged an account; a forked child has its parent's accounts */
static bool has_ended;

/* As ask_card, without the lock. */
static ze_device_handle_t ask_about(const struct loader *loader, ze_device_handle_t device,
                                    bool is_proven, struct card *card)
{
    state_unlock();
    ze_device_handle_t whole = ask_card(loader, device, is_proven, card);
    state_lock();
    return whole;
}

static void set_card(struct account *account, const struct card *card, struct account *whole)
{
    if (!account || account->has_card) /* another thread was quicker */
        return;
    account->card = *card;
    account->whole = account->objects ? NULL : whole;
    account->has_card = true;
}

COLD static void describe(const struct loader *loader, struct account *account,
                          ze_device_handle_t device, bool is_proven)
{
    KEEP_ERRNO;
    struct card card;
    ze_device_handle_t parent = ask_about(loader, device, is_proven, &card);
    if (!parent)
        return;
    struct account *whole =
        parent == device ? NULL : accounts_open(&state_ledger.accounts, (uintptr_t)parent);
    if (whole && !whole->has_card) {
        struct card of_whole;
        ask_about(loader, parent, true, &of_whole);
        set_card(whole, &of_whole, NULL);
    }
    set_card(account, &card, whole);
}

struct account *cards_account(const struct loader *loader, ze_device_handle_t device,
                              bool is_proven)
{
    struct account *account = accounts_open(&state_ledger.accounts, accounts_key(device));
    if (account && device && !account->has_card)
        describe(loader, account, device, is_proven);
    return account;
}

/* A stack costs as much as ten small allocations. It is spared in an account that has stopped
 * peaking, as none with a leak does, while little is held without one. Half of that allowance is
 * kept for the smallest objects, where it spares the most stacks. */
static bool is_worth_a_stack(const struct account *account, size_t size)
{
    const uint64_t card = account->card.size ? account->card.size : 16384 * MIB;
    const bool is_peaking = account->bytes + size > account->peak ||
                            account->moment.charges - account->charges_at_peak < CHARGES_AFTER_PEAK;
    const uint64_t allowance = max_u64(card / 128, account->peak / 32);
    const bool is_tiny = size < allowance / 128;
    return size >= card / 256 || is_peaking ||
           account->untraced + size > (is_tiny ? allowance : allowance / 2);
}

const struct frames *cards_maker(struct account *account, size_t size, const struct frames *quick)
{
    account = account_whole(account);
    if (!account || !is_worth_a_stack(account, size))
        return quick;
    state_unlock();
    KEEP_ERRNO;
    const struct frames *maker = stack_maker(NULL, true);
    const uint64_t now = process_time_ns();
    state_lock();
    account->moment.time_ns = now;
    return maker ? maker : quick;
}

SHARED void cards_ask_use(const struct loader *loader, ze_device_handle_t device)
{
    struct account *account = accounts_find(&state_ledger.accounts, (uintptr_t)device);
    for (; account && account->has_card; account = account->whole) {
        const uint64_t arrivals = transit.arrivals;
        state_unlock();
        const uint64_t free_bytes = ask_free_memory(loader, (ze_device_handle_t)account->key.start);
        state_lock();
        const bool was_still = transit.departures == arrivals;
        account->card_used = was_still ? subtract_to_zero(account->card.size, free_bytes) : 0;
    }
}

COLD static void write_record(struct account *account)
{
    KEEP_ERRNO;
    struct statement *statement = heap_allocate(sizeof *statement); /* too large for the stack */
    if (!statement)
        return;
    first_pid = first_pid ? first_pid : getpid();
    account->moment.time_ns = process_time_ns();
    statement->account = *account;
    statement->totals = state_ledger.totals;
    statement->allocations = state_ledger.allocations.made;
    statement->shortened = stack_count_shortened();
    statement->is_forked = first_pid != getpid();
    account_largest_holders(account, true, statement->holders, COUNT_OF(statement->holders));
    account_largest_paths(account, statement->paths, statement->at_peak);
    account->logged = (struct logged){account->bytes,
                                      account->peak,
                                      account->moment.time_ns,
                                      account->logged.count + 1,
                                      account_fixed_bytes(account),
                                      account->is_refusing};
    state_unlock();
    session_begin_log();
    publish_statement(statement);
    state_lock();
    heap_free(statement);
}

/* The pace halves every 32 records, so that a long job's log stays short. */
static bool pace_allows_record(const struct logged *logged)
{
    const uint64_t gap_ns = (UINT64_C(100000) << min_u64(logged->count / 32, 30)) - 100000;
    return process_time_ns() - logged->time_ns >= gap_ns;
}

/* A change is notable if it is a sixteenth of the peak. */
static bool needs_record(const struct account *account)
{
    const struct logged *logged = &account->logged;
    const uint64_t notable = max_u64(logged->peak / 16, logged->count ? MIB : 0);
    const uint64_t change =
        max_u64(account->bytes, logged->bytes) - min_u64(account->bytes, logged->bytes);
    if (account->is_refusing != logged->is_refusing)
        return logged->is_refusing || logged->count < MOST_FOR_REFUSALS;
    if (account->peak - logged->peak > notable)
        return true;
    if (has_ended) /* what a library's destructor frees is no leak */
        return account->bytes < logged->bytes - logged->bytes / 16;
    if (change <= notable)
        return false;
    const bool leaves_peak = logged->bytes == logged->peak;
    return (leaves_peak && logged->count < MOST_FOR_REFUSALS) ||
           (setup.record == DETAIL_CALLS && pace_allows_record(logged));
}

static bool is_logged(const struct account *account)
{
    const bool is_hosts = account->key.start == ACCOUNT_HOST;
    return setup.has_log && !account->whole &&
           (account->has_card || (is_hosts && (account->peak || account->is_refusing)));
}

void cards_log(struct account *account)
{
    account = account_whole(account);
    if (!account || !is_logged(account))
        return;
    if (needs_record(account))
        write_record(account);
    else
        account->logged.least = min_u64(account->logged.least, account_fixed_bytes(account));
}

COLD void cards_log_changed(void)
{
    INTERVAL_FOR_ALL (struct account, account, &state_ledger.accounts.by_key)
        cards_log(account);
}

struct totals cards_log_all(void)
{
    if (state_is_held())
        return (struct totals){0};
    state_lock();
    has_ended = true;
    INTERVAL_FOR_ALL (struct account, account, &state_ledger.accounts.by_key)
        if (is_logged(account))
            write_record(account);
    const struct totals totals = state_ledger.totals;
    state_unlock();
    return totals;
}
