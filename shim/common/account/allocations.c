/* Charges and refunds ordinary allocations, and follows their residency on other cards. */
#include "common/account/allocations.h"
#include "common/base/heap.h"

struct allocation {
    struct interval range;
    struct charge charge;
    uint64_t borrowers; /* the bits of the other devices on which it is resident */
    bool is_shared;
};

COLD static void set_borrowers(struct accounts *accounts, struct allocation *allocation,
                               uint64_t borrowers)
{
    INTERVAL_FOR_ALL (struct account, account, &accounts->by_key) {
        account->borrowed -= account->bit & allocation->borrowers ? allocation->charge.bytes : 0;
        account->borrowed += account->bit & borrowers ? allocation->charge.bytes : 0;
    }
    allocation->borrowers = borrowers;
}

static void refund(struct allocations *allocations, struct accounts *accounts,
                   struct allocation *allocation)
{
    struct account *account = allocation->charge.account;
    if (allocation->borrowers)
        set_borrowers(accounts, allocation, 0);
    const uint64_t size = allocation->charge.bytes;
    for (struct account *each = account; each; each = each->whole) {
        each->ordinary -= size;
        if (allocation->is_shared) {
            each->freed_shared.bytes += size;
            each->freed_shared.count++;
        }
    }
    account_refund(&allocation->charge);
    interval_delete(&allocations->live, allocation);
}

/* Its address has been given out again, so it went unseen: with its context, say. */
COLD static void drop_stale(struct allocations *allocations, struct accounts *accounts,
                            struct allocation *stale)
{
    refund(allocations, accounts, stale);
}

bool allocations_add(struct allocations *allocations, struct accounts *accounts,
                     struct account *account, struct origin origin, uintptr_t address, size_t size)
{
    struct allocation *stale = interval_at(&allocations->live, address);
    if (stale)
        drop_stale(allocations, accounts, stale);
    allocations->made++;
    struct allocation *allocation = heap_allocate(sizeof *allocation);
    if (!allocation)
        return false;
    interval_insert(&allocations->live, &allocation->range, address, size);
    allocation->charge = account_charge_from(account, origin, size, size, size);
    for (; account; account = account->whole)
        account->ordinary += size;
    return true;
}

struct freed allocations_free(struct allocations *allocations, struct accounts *accounts,
                              uintptr_t address)
{
    struct allocation *allocation = interval_at(&allocations->live, address);
    if (!allocation && !(allocation = interval_holding(&allocations->live, address)))
        return (struct freed){0};
    const struct charge *charge = &allocation->charge;
    const struct freed freed = {
        .account = charge->account,
        .origin = charge->branch
                      ? (struct origin){charge->branch->frames, .source = charge->branch->source}
                      : (struct origin){.is_spared = true},
        .address = allocation->range.start,
        .size = charge->bytes,
        .borrowers = allocation->borrowers,
        .is_shared = allocation->is_shared};
    refund(allocations, accounts, allocation);
    return freed;
}

void allocations_restore(struct allocations *allocations, struct accounts *accounts,
                         const struct freed *freed)
{
    allocations_add(allocations, accounts, freed->account, freed->origin, freed->address,
                    freed->size);
    allocations->made--;
    struct allocation *allocation = interval_at(&allocations->live, freed->address);
    if (!allocation)
        return;
    set_borrowers(accounts, allocation, freed->borrowers);
    allocation->is_shared = freed->is_shared;
    for (struct account *each = freed->account; each && freed->is_shared; each = each->whole) {
        each->freed_shared.bytes -= freed->size;
        each->freed_shared.count--;
    }
}

void allocations_set_resident(struct allocations *allocations, struct accounts *accounts,
                              uintptr_t address, struct account *device, bool is_resident)
{
    struct allocation *allocation = interval_holding(&allocations->live, address);
    const uint64_t bit = account_whole(device)->bit;
    if (allocation && account_is_peer(allocation->charge.account, device))
        set_borrowers(accounts, allocation,
                      is_resident ? allocation->borrowers | bit : allocation->borrowers & ~bit);
}

const struct charge *allocations_charge_of(const struct allocations *allocations, uintptr_t address,
                                           size_t size)
{
    const struct allocation *allocation = interval_holding(&allocations->live, address);
    return allocation && size <= allocation->range.end - address ? &allocation->charge : NULL;
}

void allocations_set_shared(struct allocations *allocations, uintptr_t address)
{
    struct allocation *allocation = interval_holding(&allocations->live, address);
    if (allocation)
        allocation->is_shared = true;
}

void allocations_clear(struct allocations *allocations)
{
    interval_clear(&allocations->live, heap_free);
    allocations->made = allocations->ipc_closes = 0;
}
