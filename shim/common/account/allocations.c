/* Charges and refunds ordinary allocations, and follows their residency on other cards. */
#include "common/account/allocations.h"
#include "common/base/heap.h"

struct allocation {
    struct interval range;
    struct charge charge;
    uint64_t borrowers; /* the bits of the other devices on which it is resident */
    bool can_migrate;
};

void allocations_add(struct allocations *allocations, struct accounts *accounts,
                     struct account *account, const struct frames *maker, uintptr_t address,
                     size_t size, bool can_migrate)
{
    allocations_remove(allocations, accounts, address);
    allocations->made++;
    struct allocation *allocation = heap_allocate(sizeof *allocation);
    if (!allocation)
        return;
    interval_insert(&allocations->live, &allocation->range, address, size);
    allocation->charge = account_charge(account, maker, size, size, size);
    allocation->can_migrate = can_migrate;
    account->migratable += can_migrate ? size : 0;
}

static void set_borrowers(struct accounts *accounts, struct allocation *allocation,
                          uint64_t borrowers)
{
    INTERVAL_FOR_ALL (struct account, account, &accounts->by_key) {
        account->borrowed -= account->bit & allocation->borrowers ? allocation->charge.bytes : 0;
        account->borrowed += account->bit & borrowers ? allocation->charge.bytes : 0;
    }
    allocation->borrowers = borrowers;
}

struct account *allocations_remove(struct allocations *allocations, struct accounts *accounts,
                                   uintptr_t address)
{
    struct allocation *allocation = interval_at(&allocations->live, address);
    if (!allocation)
        return NULL;
    struct account *account = allocation->charge.account;
    if (allocation->borrowers)
        set_borrowers(accounts, allocation, 0);
    account->migratable -= allocation->can_migrate ? allocation->charge.bytes : 0;
    account_refund(&allocation->charge);
    interval_delete(&allocations->live, allocation);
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

void allocations_set_resident(struct allocations *allocations, struct accounts *accounts,
                              uintptr_t address, struct account *device, bool is_resident)
{
    struct allocation *allocation = interval_holding(&allocations->live, address);
    if (allocation && is_other_card(allocation->charge.account, device))
        set_borrowers(accounts, allocation,
                      is_resident ? allocation->borrowers | device->bit
                                  : allocation->borrowers & ~device->bit);
}

void allocations_clear(struct allocations *allocations)
{
    interval_clear(&allocations->live, heap_free);
    allocations->made = 0;
}
