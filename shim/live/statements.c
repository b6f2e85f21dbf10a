/* Decides when an account is worth a record. */
#include "live/statements.h"
#include "live/session.h"
#include "live/state.h"
#include "os/guest.h"
#include "os/process.h"
#include "os/stack.h"
#include "output/publish.h"

#include <unistd.h>

/* How an account stood at its last record in this process's log. */
struct logged_account {
    struct interval key; /* as the account's */
    uint64_t bytes, peak, time_ns, count;
    uint64_t most_borrowed;
    uint64_t least; /* since then */
    bool is_failing;
};

/* NULL for an account that gets no records, and without memory. */
static struct logged_account *logged_of(const struct account *account)
{
    const bool is_hosts = account->key.start == ACCOUNT_HOST;
    const bool is_in_use =
        account->has_card || (is_hosts && (account->peak || account->is_failing));
    if (account->whole || !is_in_use)
        return NULL;
    return interval_find_or_add(&this_process.logged_accounts, account->key.start,
                                sizeof(struct logged_account));
}

/* A statement is too large for the stack, and its own pages would cost more than its record. So one
 * is kept for the next time, under the state lock. */
static struct statement *spare;

static struct statement *new_statement(void)
{
    struct statement *statement = spare;
    spare = NULL;
    return statement ? memset(statement, 0, sizeof *statement) : heap_allocate(sizeof *statement);
}

/* Puts the account's statement before `list`. */
COLD static struct statement *take(struct account *account, struct logged_account *logged,
                                   struct statement *list)
{
    static pid_t first_pid; /* that logged an account; a forked child has its parent's accounts */
    struct statement *statement = new_statement();
    if (!statement)
        return list;
    first_pid = first_pid ? first_pid : getpid();
    account->moment.time_ns = process_time_ns();
    statement->next = list;
    statement->serial = logged->count;
    statement->least = logged->least;
    statement->account = *account;
    statement->totals = state.ledger.totals;
    statement->allocations = state.ledger.allocations.made;
    statement->shortened = stack_count_shortened();
    statement->is_forked = first_pid != getpid();
    account_largest_holders(account, true, statement->holders, COUNT_OF(statement->holders));
    account_largest_paths(account, statement->paths, statement->past);
    *logged =
        (struct logged_account){.key = logged->key,
                                .bytes = account->bytes,
                                .peak = account->peak,
                                .time_ns = account->moment.time_ns,
                                .count = logged->count + 1,
                                .most_borrowed = max_u64(logged->most_borrowed, account->borrowed),
                                .least = account->bytes,
                                .is_failing = account->is_failing};
    return statement;
}

/* The pace halves every 32 records, so that a long job's log stays short. */
static bool pace_allows_record(const struct logged_account *logged)
{
    const uint64_t gap_ns = (UINT64_C(100000) << min_u64(logged->count / 32, 30)) - 100000;
    return process_time_ns() - logged->time_ns >= gap_ns;
}

/* A change is notable if it is a sixteenth of the peak. A card's new peaks and falls are followed
 * more closely, since a report adds them to those of other processes. */
static bool needs_record(const struct account *account, const struct logged_account *logged)
{
    const uint64_t notable =
        max_u64(logged->peak / STEPS_OF_A_PEAK, logged->count ? LEAST_STEP : 0);
    const uint64_t change =
        max_u64(account->bytes, logged->bytes) - min_u64(account->bytes, logged->bytes);
    if (account->is_failing != logged->is_failing)
        return logged->is_failing || logged->count < MOST_FOR_FALLS;
    const uint64_t step = account->card.size ? account->card.size / STEPS_OF_A_CARD : UINT64_MAX;
    const bool has_fallen = account->bytes < logged->bytes && change > step;
    if (account->peak - logged->peak > min_u64(notable, step) ||
        (has_fallen && logged->count < MOST_FOR_FALLS))
        return true;
    if (account->borrowed > logged->most_borrowed + max_u64(logged->most_borrowed / 16, LEAST_STEP))
        return true;
    if (this_process.is_exiting) /* what a library's destructor frees is no leak */
        return account->bytes < logged->bytes - logged->bytes / 16;
    if (change <= notable)
        return false;
    const bool is_detailed = config_now()->record == DETAIL_CALLS || *config_now()->index;
    const bool leaves_peak = logged->bytes == logged->peak;
    return (leaves_peak && logged->count < MOST_FOR_FALLS) ||
           (is_detailed && pace_allows_record(logged));
}

static struct statement *take_if_due(struct account *account, struct statement *list)
{
    struct logged_account *logged = logged_of(account);
    if (!logged)
        return list;
    if (needs_record(account, logged))
        return take(account, logged, list);
    logged->least = min_u64(logged->least, account->bytes);
    return list;
}

struct statement *statements_take(struct account *account)
{
    return account && config_now()->has_log ? take_if_due(account_whole(account), NULL) : NULL;
}

struct statement *statements_take_all(void)
{
    struct statement *list = NULL;
    if (!config_now()->has_log)
        return NULL;
    INTERVAL_FOR_ALL (struct account, account, &state.ledger.accounts.by_key)
        list = take_if_due(account, list);
    return list;
}

void statements_write_list(struct statement *list)
{
    KEEP_ERRNO;
    session_reach(STAGE_LOGGING);
    while (list) {
        struct statement *statement = list;
        list = statement->next;
        publish_statement(statement);
        state_lock();
        heap_free(spare);
        spare = statement;
        state_unlock();
    }
}

struct totals statements_write_last(void)
{
    if (state_is_held())
        return (struct totals){.rewritten_calls = this_process.beginning.rewritten_before};
    struct statement *list = NULL;
    state_lock();
    INTERVAL_FOR_ALL (struct account, account, &state.ledger.accounts.by_key) {
        struct logged_account *logged = config_now()->has_log ? logged_of(account) : NULL;
        list = logged ? take(account, logged, list) : list;
    }
    const struct totals totals = state.ledger.totals;
    state_unlock();
    statements_write(list);
    return totals;
}
