/* Takes the counts, less and less often in a loop that retries. */
#include "live/counts.h"
#include "common/contract/pci.h"
#include "live/ask.h"
#include "live/cards.h"
#include "live/state.h"
#include "live/thread.h"
#include "os/process.h"

enum {
    FAILURES_ALWAYS_COUNTED = 16,
    MOST_DEVICES = 16,
    SECOND_NS = 1000000000
};

static bool are_due(struct card_counts *counts, uint64_t now_ns)
{
    const uint64_t failures = ++counts->failures;
    return failures <= FAILURES_ALWAYS_COUNTED || (failures & (failures - 1)) == 0 ||
           now_ns - counts->time_ns > SECOND_NS;
}

/* The tiles of a card can come as devices of their own, and the kernel counts them as one. */
NOINLINE static uint64_t held_on_other_tiles(const struct loader *loader,
                                             const struct account *account, struct pci_address card)
{
    struct {
        ze_device_handle_t device;
        uint64_t bytes;
    } others[MOST_DEVICES];
    size_t count = 0;
    state_lock();
    INTERVAL_FOR_ALL (const struct account, other, &state.ledger.accounts.by_key) {
        if (other == account || !other->has_card || other->whole || count == MOST_DEVICES)
            continue;
        others[count].device = (ze_device_handle_t)other->key.start;
        others[count++].bytes = other->bytes;
    }
    state_unlock();
    uint64_t bytes = 0;
    for (struct pci_address address; count--;)
        if (ask_pci_address(loader, others[count].device, &address) &&
            memcmp(&address, &card, sizeof card) == 0)
            bytes += others[count].bytes;
    return bytes;
}

static void ask_kernel(const struct loader *loader, const struct account *account,
                       struct card_counts *counts)
{
    struct pci_address card;
    struct kernel_count count;
    if (!ask_pci_address(loader, (ze_device_handle_t)account->key.start, &card))
        return;
    struct text text = text_over(counts->pci, sizeof counts->pci);
    pci_address_put(&text, card);
    if (kernel_count_read(0, card, &count))
        counts->by_kernel =
            subtract_to_zero(account->card.is_integrated ? count.in_host_ram : count.on_card,
                             held_on_other_tiles(loader, account, card));
}

void counts_take(const struct loader *loader, ze_device_handle_t device)
{
    struct card_counts counts = {.time_ns = process_time_ns(),
                                 .lacks_ordinary = ordinary_calls_are_ignored()};
    state_lock();
    struct account *account = account_whole(cards_find(device));
    const bool is_due = account && are_due(&account->counts, counts.time_ns);
    state_unlock();
    if (!is_due)
        return;
    ask_kernel(loader, account, &counts);
    counts.by_card = subtract_to_zero(
        account->card.size, ask_free_memory(loader, (ze_device_handle_t)account->key.start));
    state_lock();
    counts.by_calls = account_load(account);
    counts.failures = account->counts.failures;
    account->counts = counts;
    state_unlock();
}
