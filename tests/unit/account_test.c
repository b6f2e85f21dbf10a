/* The accounts: what is charged is refunded, and the largest holders are found. */
#include "common/account/sites.h"
#include "drive.h"

static struct frame frames[] = {{"/lib/a.so", "", 1, "", "", 0},
                                {"/lib/a.so", "", 2, "", "", 0},
                                {"/lib/b.so", "", 3, "", "", 0}};
static const struct frames call_paths[] = {{1, &frames[0]}, {1, &frames[1]}, {1, &frames[2]}};

static struct account *card(void)
{
    return accounts_find(&ledger.accounts, (uintptr_t)DEVICE);
}

static void allocate(size_t call_path, uintptr_t address, size_t size)
{
    allocations_add(&ledger.allocations, &ledger.accounts, card(),
                    (struct origin){.call_path = &call_paths[call_path]}, address, size);
}

static void release(uintptr_t address)
{
    assert_ptr_equal(allocations_free(&ledger.allocations, &ledger.accounts, address).account,
                     card());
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
    struct account *tile = open_card(9, "0.0.1");
    tile->whole = card();
    allocations_add(&ledger.allocations, &ledger.accounts, tile, (struct origin){0}, 3 * BASE, KIB);
    assert_int_equal(card()->bytes + tile->bytes, 2 * KIB);
    assert_ptr_equal(allocations_free(&ledger.allocations, &ledger.accounts, 3 * BASE).account,
                     tile);
    allocate(2, 3 * BASE, KIB);
    release(3 * BASE);
    struct account *peer = open_card(8, "0.1");
    allocate(0, BASE, 3 * MIB);
    allocate(1, 2 * BASE, 5 * MIB);
    allocations_set_resident(&ledger.allocations, &ledger.accounts, BASE + 1, peer, true);
    make(CREATE(1, 7 * MIB), BAD(UNSUPPORTED_SIZE));
    passes(CREATE(2, 64 * KIB));
    assert_int_equal(card()->bytes, 16 * MIB + 64 * KIB);
    assert_int_equal(card()->padding, MIB);
    assert_int_equal(card()->rounded, 18 * MIB);
    assert_int_equal(peer->borrowed, 3 * MIB);

    release(BASE);
    release(2 * BASE);
    passes(DESTROY(1));
    passes(DESTROY(2));
    INTERVAL_FOR_ALL (const struct account, account, &ledger.accounts.by_key) {
        assert_int_equal(account->bytes | account->objects | account->padding, 0);
        assert_int_equal(account->borrowed | account->rounded, 0);
        assert_int_equal(account->ordinary | account->untraced, 0);
        INTERVAL_FOR_ALL (const struct branch, branch, &account->branches.others)
            assert_int_equal(branch->now.bytes | branch->now.count, 0);
    }
    assert_int_equal(card()->peak, 16 * MIB + 64 * KIB);
}

TEST(a_free_that_is_undone_leaves_all_as_it_was)
{
    start(FIX_OFF);
    struct account *peer = open_card(0x2000, "0.1");
    allocate(0, BASE, 3 * MIB);
    allocations_set_shared(&ledger.allocations, BASE);
    allocations_set_resident(&ledger.allocations, &ledger.accounts, BASE, peer, true);
    const struct freed freed = allocations_free(&ledger.allocations, &ledger.accounts, BASE + 1);
    allocations_restore(&ledger.allocations, &ledger.accounts, &freed);
    assert_int_equal(card()->bytes, 3 * MIB);
    assert_int_equal(peer->borrowed, 3 * MIB);
    assert_int_equal(card()->freed_shared.bytes, 0);
    release(BASE);
    assert_int_equal(peer->borrowed, 0);
    assert_int_equal(card()->freed_shared.bytes, 3 * MIB);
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
    allocate(0, BASE, 3 * MIB);
    allocate(0, BASE, 5 * MIB);
    assert_int_equal(card()->bytes, 5 * MIB);
    assert_null(allocations_free(&ledger.allocations, &ledger.accounts, BASE + 5 * MIB).account);
}

TEST(a_card_is_overfull_only_past_the_part_that_its_driver_holds_back)
{
    start(FIX_OFF);
    allocate(0, BASE, DEVICE_MEMORY + DEVICE_MEMORY / 20);
    assert_null(account_newly_overfull(card()));
    allocate(0, 2 * BASE, DEVICE_MEMORY / 100);
    assert_non_null(account_newly_overfull(card()));
}

TEST(a_tile_does_not_borrow_from_its_own_card)
{
    start(FIX_OFF);
    open_card((uintptr_t)DEVICE, "0.1");
    struct account *tile = open_card(8, "0.1.0");
    tile->whole = card();
    struct account *tenth = open_card(9, "0.10");
    allocate(0, BASE, MIB);
    allocations_set_resident(&ledger.allocations, &ledger.accounts, BASE, tile, true);
    allocations_set_resident(&ledger.allocations, &ledger.accounts, BASE, tenth, true);
    assert_int_equal(tile->borrowed | card()->borrowed, 0);
    assert_int_equal(tenth->borrowed, MIB);
    allocations_set_resident(&ledger.allocations, &ledger.accounts, BASE, tenth, false);
    assert_int_equal(tenth->borrowed, 0);
}

TEST(holders_are_modules_and_are_known_at_the_peak)
{
    start(FIX_OFF);
    allocate(0, BASE, 3 * MIB);
    allocate(1, 2 * BASE, 3 * MIB);
    allocate(2, 3 * BASE, 4 * MIB);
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

/* Up to six frames, of three addresses in each of two modules. */
static const struct frames *random_path(uint64_t *seed)
{
    static struct frame items[500][6];
    static struct frames paths[500];
    *seed = hash_number(*seed, 1);
    const size_t index = *seed % COUNT_OF(paths);
    uint64_t bits = hash_number(7, index);
    paths[index] = (struct frames){1 + index % 6, items[index]};
    for (size_t i = 0; i < 6; i++, bits /= 6)
        items[index][i] = (struct frame){bits % 2 ? "a" : "b", "", bits % 6 / 2, "", "", 0};
    return &paths[index];
}

static bool starts_alike(const struct frames *path, const struct frames *start)
{
    for (size_t i = 0; i < start->count; i++)
        if (i == path->count || path->items[i].offset != start->items[i].offset ||
            strcmp(path->items[i].module, start->items[i].module) != 0)
            return false;
    return true;
}

TEST(the_listed_paths_divide_the_account_now_and_at_its_peak)
{
    static struct charge charges[300];
    uint64_t seed = 29;
    start(FIX_OFF);
    memset(charges, 0, sizeof charges);
    for (unsigned round = 0; round < 5000; round++) {
        const struct frames *path = random_path(&seed);
        struct charge *charge = &charges[(seed >> 20) % COUNT_OF(charges)];
        const uint64_t bytes = KIB + (seed >> 40) % MIB;
        account_refund(charge);
        *charge = account_charge(card(), path, bytes, bytes, bytes);
        if (round < 1000 || round % 50)
            continue;
        struct held_path paths[PATHS_LISTED] = {0};
        struct past_held_path past[PATHS_LISTED] = {0};
        account_largest_paths(card(), paths, past);
        uint64_t now = 0;
        uint64_t then = 0;
        for (size_t i = 0; i < PATHS_LISTED; i++) {
            uint64_t below = 0;
            for (size_t j = 0; j < COUNT_OF(charges); j++)
                if (charges[j].branch && starts_alike(charges[j].branch->frames, paths[i].frames))
                    below += charges[j].bytes;
            assert_true(paths[i].held.bytes <= below);
            now += paths[i].held.bytes;
            then += past[i].at_peak.bytes;
        }
        assert_int_equal(now, card()->bytes);
        assert_int_equal(then, card()->peak);
    }
}

static bool is_growing(size_t call_path)
{
    return branch_is_growing(
        branches_leaf(&card()->branches, (struct origin){.call_path = &call_paths[call_path]}),
        &card()->moment);
}

TEST(what_has_stopped_rising_is_not_growing)
{
    start(FIX_OFF);
    for (uintptr_t i = 0; i < 20; i++)
        allocate(0, BASE + i * MIB, MIB);
    assert_true(is_growing(0));
    for (uintptr_t i = 0; i < 5; i++) {
        allocate(1, 2 * BASE + i * MIB, KIB);
        allocate(2, 3 * BASE, MIB);
        release(3 * BASE);
    }
    assert_true(!is_growing(0) && is_growing(1) && !is_growing(2));
    card()->moment.time_ns = UINT64_C(5000000000);
    assert_false(is_growing(1));
}

TEST(a_ring_whose_buffers_change_their_sizes_is_not_growing)
{
    start(FIX_OFF);
    for (uintptr_t i = 0; i < 100; i++) {
        if (i >= 20)
            release(BASE + i % 20 * MIB);
        allocate(0, BASE + i % 20 * MIB, (i + 1) * KIB);
    }
    assert_false(is_growing(0));
}

static void fill_and_empty(uintptr_t objects, size_t size)
{
    for (uintptr_t i = 0; i < objects; i++)
        allocate(0, BASE + i * size, size);
    for (uintptr_t i = 0; i < objects; i++)
        release(BASE + i * size);
}

TEST(a_site_that_starts_each_round_afresh_is_not_growing)
{
    start(FIX_OFF);
    for (size_t batch = 1; batch <= 16; batch *= 2)
        fill_and_empty(10, batch * MIB);
    for (uintptr_t i = 0; i < 10; i++)
        allocate(0, BASE + i * 32 * MIB, 32 * MIB);
    assert_false(is_growing(0));
    for (uintptr_t i = 10; i < 21; i++)
        allocate(0, BASE + i * 32 * MIB, 32 * MIB);
    assert_true(is_growing(0));
}

static uint64_t an_hour_later(void)
{
    return UINT64_C(3600000000000);
}

TEST(growth_is_judged_before_the_last_frees_and_by_their_time)
{
    struct held_path paths[PATHS_LISTED] = {0};
    struct past_held_path past[PATHS_LISTED] = {0};
    start(FIX_OFF);
    fill_and_empty(10, MIB);
    card()->moment.time_ns = an_hour_later();
    account_largest_paths(card(), paths, past);
    assert_true(paths[0].is_growing && !paths[0].held.bytes);
    assert_int_equal(past[0].at_last_charge.bytes, 10 * MIB);

    start(FIX_OFF);
    card()->moment.clock = an_hour_later;
    fill_and_empty(10, MIB);
    account_largest_paths(card(), paths, past);
    assert_false(paths[0].is_growing);
}
