/* The accounts: what is charged is refunded, and the largest holders are found. */
#include "common/account/holders.h"
#include "drive.h"

static struct frame frames[] = {{"/lib/a.so", "", 1, "", "", 0},
                                {"/lib/a.so", "", 2, "", "", 0},
                                {"/lib/b.so", "", 3, "", "", 0}};
static const struct frames makers[] = {{1, &frames[0]}, {1, &frames[1]}, {1, &frames[2]}};

static struct account *card(void)
{
    return accounts_find(&ledger.accounts, (uintptr_t)DEVICE);
}

static void allocate(size_t maker, uintptr_t address, size_t size, bool can_migrate)
{
    allocations_add(&ledger.allocations, &ledger.accounts, card(), &makers[maker], address, size,
                    can_migrate);
}

static void release(uintptr_t address)
{
    assert_ptr_equal(allocations_remove(&ledger.allocations, &ledger.accounts, address), card());
}

static struct account *open_card(uint64_t key, const char *position)
{
    struct account *account = accounts_open(&ledger.accounts, key);
    memcpy(account->card.position, position, strlen(position) + 1);
    return account;
}

TEST(after_everything_is_freed_every_counter_is_0)
{
    start(FIX_GROW);
    open_card((uintptr_t)DEVICE, "0.0");
    struct account *peer = open_card(8, "0.1");
    allocate(0, BASE, 3 * MIB, false);
    allocate(1, 2 * BASE, 5 * MIB, true);
    allocations_set_resident(&ledger.allocations, &ledger.accounts, BASE + 1, peer, true);
    make(CREATE(1, 7 * MIB), BAD(UNSUPPORTED_SIZE));
    passes(CREATE(2, 64 * KIB));
    assert_int_equal(card()->bytes, 16 * MIB + 64 * KIB);
    assert_int_equal(card()->padding, MIB);
    assert_int_equal(card()->migratable, 5 * MIB);
    assert_int_equal(card()->rounded, 18 * MIB);
    assert_int_equal(peer->borrowed, 3 * MIB);

    release(BASE);
    release(2 * BASE);
    passes(DESTROY(1));
    passes(DESTROY(2));
    INTERVAL_FOR_ALL (const struct account, account, &ledger.accounts.by_key) {
        assert_int_equal(account->bytes | account->objects | account->padding, 0);
        assert_int_equal(account->migratable | account->borrowed | account->rounded, 0);
        INTERVAL_FOR_ALL (const struct site, site, &account->sites)
            assert_int_equal(site->bytes | site->count, 0);
    }
    assert_int_equal(card()->peak, 16 * MIB + 64 * KIB);
}

TEST(imports_and_host_memory_are_not_charged_to_the_card)
{
    start(FIX_OFF);
    passes(CREATE(1, 4 * MIB, .is_import = true));
    passes(CREATE(2, 2 * MIB, .on_host = true));
    assert_int_equal(card()->bytes, 0);
    assert_int_equal(accounts_find(&ledger.accounts, ACCOUNT_HOST)->bytes, 2 * MIB);
}

TEST(an_allocation_that_went_with_its_context_is_not_counted_twice)
{
    start(FIX_OFF);
    allocate(0, BASE, 3 * MIB, false);
    allocate(0, BASE, 5 * MIB, false);
    assert_int_equal(card()->bytes, 5 * MIB);
    assert_null(allocations_remove(&ledger.allocations, &ledger.accounts, BASE + 1));
}

TEST(shared_memory_never_overfills_a_card)
{
    start(FIX_OFF);
    allocate(0, BASE, 2 * DEVICE_MEMORY, true);
    allocate(0, 2 * BASE, DEVICE_MEMORY, false);
    assert_false(account_is_newly_overfull(card()));
    allocate(0, 3 * BASE, 1, false);
    assert_true(account_is_newly_overfull(card()));
}

TEST(a_tile_does_not_borrow_from_its_own_card)
{
    start(FIX_OFF);
    open_card((uintptr_t)DEVICE, "0.1");
    struct account *tile = open_card(8, "0.1.0");
    struct account *tenth = open_card(9, "0.10");
    allocate(0, BASE, MIB, false);
    allocations_set_resident(&ledger.allocations, &ledger.accounts, BASE, tile, true);
    allocations_set_resident(&ledger.allocations, &ledger.accounts, BASE, tenth, true);
    assert_int_equal(tile->borrowed, 0);
    assert_int_equal(tenth->borrowed, MIB);
    allocations_set_resident(&ledger.allocations, &ledger.accounts, BASE, tenth, false);
    assert_int_equal(tenth->borrowed, 0);
}

TEST(holders_are_modules_and_are_known_at_the_peak)
{
    start(FIX_OFF);
    allocate(0, BASE, 3 * MIB, false);
    allocate(1, 2 * BASE, 3 * MIB, false);
    allocate(2, 3 * BASE, 4 * MIB, false);
    release(BASE);
    struct holder now[2] = {0};
    struct holder at_peak[2] = {0};
    account_largest_holders(card(), false, now, COUNT_OF(now));
    account_largest_holders(card(), true, at_peak, COUNT_OF(at_peak));
    assert_string_equal(now[0].module, "b.so");
    assert_string_equal(at_peak[0].module, "a.so");
    assert_int_equal(at_peak[0].at_peak, 6 * MIB);
    assert_int_equal(at_peak[0].bytes, 3 * MIB);
}
