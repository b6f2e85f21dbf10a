/* The ledger's ordinary allocations, those of zeMemAllocDevice and its kin. They are many, so they
 * are only charged to their accounts, and no rule runs on them unless something goes wrong. */
#include "common/base/heap.h"
#include "common/core/ledger.h"

struct allocation {
    struct interval range;
    struct charge charge;
    uint64_t borrowers; /* the bits of the other devices on which it is resident */
    bool is_shared;
};

void allocations_add(struct ledger *ledger, struct account *account, const struct frames *maker,
                     uintptr_t address, size_t size, bool is_shared)
{
    allocations_remove(ledger, address); /* it may have gone with its context */
    ledger->allocations_made++;
    struct allocation *allocation = heap_allocate(sizeof *allocation);
    if (!allocation)
        return;
    interval_insert(&ledger->allocations, &allocation->range, address, size);
    allocation->charge = account_charge(account, maker, size, size, size);
    allocation->is_shared = is_shared;
    account->shared += is_shared ? size : 0;
}

static void set_borrowers(struct ledger *ledger, struct allocation *allocation, uint64_t borrowers)
{
    INTERVAL_FOR_ALL (struct account, account, &ledger->accounts) {
        account->borrowed -= account->bit & allocation->borrowers ? allocation->charge.bytes : 0;
        account->borrowed += account->bit & borrowers ? allocation->charge.bytes : 0;
    }
    allocation->borrowers = borrowers;
}

struct account *allocations_remove(struct ledger *ledger, uintptr_t address)
{
    struct allocation *allocation = interval_at(&ledger->allocations, address);
    if (!allocation)
        return NULL;
    struct account *account = allocation->charge.account;
    if (allocation->borrowers)
        set_borrowers(ledger, allocation, 0);
    account->shared -= allocation->is_shared ? allocation->charge.bytes : 0;
    account_refund(&allocation->charge);
    interval_delete(&ledger->allocations, allocation);
    return account;
}

/* A card and its sub-devices have the first two numbers of their positions in common. */
static bool is_other_card(const struct account *a, const struct account *b)
{
    const char *dot = strchr(a->card.position, '.');
    const size_t length = dot ? (size_t)(dot + 1 - a->card.position) + strcspn(dot + 1, ".") : 0;
    return length && (strncmp(a->card.position, b->card.position, length) != 0 ||
                      !strchr(".", b->card.position[length]));
}

void allocations_set_resident(struct ledger *ledger, uintptr_t address, struct account *device,
                              bool is_resident)
{
    struct allocation *allocation = interval_holding(&ledger->allocations, address);
    if (allocation && allocation->charge.account != device &&
        is_other_card(allocation->charge.account, device))
        set_borrowers(ledger, allocation,
                      is_resident ? allocation->borrowers | device->bit
                                  : allocation->borrowers & ~device->bit);
}
