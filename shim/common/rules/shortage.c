/* Sets the program's count beside the kernel's and the card's. */
#include "common/rules/shortage.h"

/* The driver may need a whole one, however little it is asked for. */
#define LARGE_PAGE (UINT64_C(2) << 20)

/* A loop that retries does not have the counts taken each time, and may have freed since. */
static uint64_t as_of_now(const struct account *account, uint64_t count)
{
    return count ? subtract_to_zero(count + account_load(account), account->counts.by_calls) : 0;
}

static void add_counts(struct finding *finding, const struct account *account, uint64_t held)
{
    const uint64_t size = account->card.size;
    const uint64_t used = min_u64(as_of_now(account, account->counts.by_card), size);
    finding->card_pci = account->counts.pci;
    finding->kernel_count = as_of_now(account, account->counts.by_kernel);
    /* Some kernels let the card count nothing, or only what has been touched. */
    const uint64_t own = min_u64(finding->kernel_count ? finding->kernel_count : held, size);
    finding->card_used = used + LARGE_PAGE >= own ? used : 0;
    if (!finding->kernel_count || account->counts.lacks_ordinary)
        return;
    finding->driver_own = subtract_to_zero(finding->kernel_count, account_load(account));
    finding->elsewhere = subtract_to_zero(finding->card_used, finding->kernel_count);
}

/* The openers are mostly other processes, whose closes cannot be seen. But a process that closes as
 * many handles as it shares is taken to have tidy peers, and a total that the card cannot be
 * holding proves that such memory does go back. */
static bool is_left_to_openers(const struct finding *finding, const struct account *account,
                               uint64_t ipc_closes)
{
    const struct amount freed = account->freed_shared;
    const uint64_t difference = finding->driver_own + finding->elsewhere;
    const uint64_t beyond_count = card_capacity(account->card.size) - account->card.size;
    return freed.count > ipc_closes && freed.bytes >= difference / 10 * 9 &&
           freed.bytes <= difference + beyond_count;
}

static enum cause cause_by_counts(struct finding *finding, const struct account *account,
                                  uint64_t ipc_closes)
{
    if (account->counts.lacks_ordinary)
        return CAUSE_ordinary_uncounted;
    if (!finding->missing)
        return CAUSE_device_unexplained;
    if (!finding->kernel_count)
        return CAUSE_rest_is_uncounted;
    if (is_left_to_openers(finding, account, ipc_closes)) {
        finding->freed_shared = account->freed_shared.bytes;
        return CAUSE_device_full_by_ipc;
    }
    if (finding->elsewhere > finding->driver_own)
        return CAUSE_rest_is_outside;
    return finding->driver_own ? CAUSE_rest_is_the_drivers : CAUSE_device_memory_full;
}

void shortage_explain(struct finding *finding, const struct account *account, uint64_t asked,
                      uint64_t ipc_closes)
{
    const bool has_failed = finding->cause == CAUSE_device_memory_full;
    if (!account || !account->card.size) {
        finding->cause = has_failed ? CAUSE_device_unexplained : finding->cause;
        return;
    }
    const uint64_t size = account->card.size;
    const uint64_t held = finding->held_physical + finding->held_pinned;
    const uint64_t missing_by_calls = subtract_to_zero(add_saturating(held, asked), size);
    finding->missing = missing_by_calls;
    if (!has_failed)
        return;
    add_counts(finding, account, held);
    const uint64_t counted = max_u64(finding->kernel_count, finding->card_used);
    const uint64_t needed = max_u64(round_up(asked, LARGE_PAGE), asked);
    if (counted)
        finding->missing =
            max_u64(missing_by_calls, subtract_to_zero(add_saturating(counted, needed), size));
    if (!missing_by_calls)
        finding->cause = cause_by_counts(finding, account, ipc_closes);
}
