/* The ledger and the grow fix together, with calls interleaved as racing threads would have them.
 */
#include "common/core/parts.h"
#include "drive.h"

/* On a driver that refuses what does not fit its page. */
static struct plan plan_of(struct arguments arguments)
{
    const bool fits = arguments.size % (arguments.size < 2 * MIB ? 64 * KIB : 2 * MIB) == 0;
    struct step step;
    begin(&step, arguments);
    if (!fits && arguments.id != CALL_FREE && !call_is_rewritten(&step.call)) {
        step.call.result = BAD(UNSUPPORTED_SIZE);
        if (fix_may_retry(FIX_GROW, &step.call))
            core_retry(&step, (struct cut){{0}});
    }
    land(&step, step.call.plan.objection == CAUSE_NONE ? OK : BAD(INVALID_ARGUMENT));
    return step.call.plan;
}

static void start_growing(void)
{
    start(FIX_GROW);
    plan_of(RESERVE(BASE, 16 * MIB));
    plan_of(CREATE(1, 5 * MIB));
    plan_of(CREATE(2, MIB));
}

TEST(padding_is_claimed_before_the_driver_answers)
{
    struct step first;
    start_growing();
    begin(&first, MAP(BASE, 5 * MIB, 1));
    assert_int_equal(first.call.plan.sent_size, 5 * MIB);
    assert_true(core_retry(&first, (struct cut){{0}}));
    assert_int_equal(first.call.plan.sent_size, 6 * MIB);
    assert_true(plan_of(MAP(BASE + 5 * MIB, MIB, 2)).withheld);
    land(&first, BAD(INVALID_ARGUMENT));
    assert_false(plan_of(MAP(BASE + 5 * MIB, MIB, 2)).withheld);
    assert_int_equal(plan_of(MAP(BASE, 5 * MIB, 1)).objection, CAUSE_growth_meets_map);
}

TEST(padding_stays_claimed_until_the_unmap_returns)
{
    struct step unmap;
    start_growing();
    plan_of(MAP(BASE, 5 * MIB, 1));
    begin(&unmap, UNMAP(BASE, 5 * MIB));
    assert_true(unmap.call.plan.by_pieces);
    assert_true(plan_of(MAP(BASE + 5 * MIB, MIB, 2)).withheld);
    land(&unmap, OK);
    assert_false(plan_of(MAP(BASE + 5 * MIB, MIB, 2)).withheld);
}

TEST(a_late_free_spares_the_address_s_next_owner)
{
    struct step late;
    start_growing();
    begin(&late, FREE(BASE, 16 * MIB));
    plan_of(RESERVE(BASE, 7 * MIB));
    land(&late, OK);
    assert_int_equal(plan_of(FREE(BASE, 7 * MIB)).sent_size, 8 * MIB);
}

/* Intel's driver can do this once host memory has been unmapped from the older one. */
TEST(a_reservation_that_runs_into_a_live_one_does_not_evict_it)
{
    start_growing();
    plan_of(RESERVE(2 * BASE, 7 * MIB));
    plan_of(RESERVE(2 * BASE - 2 * MIB, 3 * MIB));
    assert_int_equal(plan_of(FREE(2 * BASE, 7 * MIB)).sent_size, 8 * MIB);
    assert_int_equal(plan_of(FREE(2 * BASE - 2 * MIB, 3 * MIB)).sent_size, 4 * MIB);
}

/* A call gets its number when it starts, so a slow Reserve can have an older one than its
 * predecessor at those addresses. */
TEST(a_slow_reserve_still_wins_over_one_that_is_being_freed)
{
    struct step slow;
    struct step late;
    start_growing();
    begin(&slow, RESERVE(BASE + 2 * MIB, 16 * MIB));
    plan_of(RESERVE(BASE, 4 * MIB));
    begin(&late, FREE(BASE, 4 * MIB));
    land(&slow, OK);
    assert_int_equal(plan_of(MAP(BASE + 2 * MIB, 5 * MIB, 1)).sent_size, 6 * MIB);
    land(&late, OK);
}

TEST(a_late_destroy_spares_the_handle_s_next_owner)
{
    struct step late;
    start_growing();
    begin(&late, DESTROY(1));
    plan_of(CREATE(1, 7 * MIB));
    land(&late, OK);
    assert_int_equal(plan_of(MAP(BASE, 7 * MIB, 1)).sent_size, 8 * MIB);
}

TEST(growth_stays_inside_the_reservation_and_the_object)
{
    start_growing();
    assert_int_equal(plan_of(MAP(BASE + 11 * MIB, 5 * MIB, 1)).objection,
                     CAUSE_growth_past_reservation);
    assert_int_equal(plan_of(MAP(BASE, 3 * MIB, 2)).objection, CAUSE_growth_past_physical);
    assert_int_equal(plan_of(MAP(BASE, 5 * MIB, 99)).objection, CAUSE_growth_untracked);
}

TEST(sizes_that_were_never_legal_do_not_grow)
{
    start_growing();
    assert_int_equal(plan_of(CREATE(3, 5 * MIB + 4 * KIB)).sent_size, 5 * MIB + 4 * KIB);
    assert_int_equal(plan_of(CREATE(3, 0)).sent_size, 0);
    assert_int_equal(plan_of(CREATE(3, 0 - 64 * KIB)).sent_size, 0 - 64 * KIB);
}

/* Drivers after 26.31 answer with the run of equal maps from the address. */
TEST(a_run_of_equal_access_ends_where_padding_starts)
{
    struct step get;
    start_growing();
    plan_of(MAP(BASE, 5 * MIB, 1));
    begin(&get, (struct arguments){CALL_GET_ACCESS, BASE + MIB, .size = MIB});
    get.call.access_extent = 6 * MIB;
    land(&get, OK);
    assert_int_equal(get.call.access_extent, 4 * MIB);
}

TEST(addresses_that_are_issued_again_are_blamed_on_the_driver)
{
    start(FIX_OFF);
    passes(RESERVE(BASE, 16 * MIB));
    passes(CREATE(1, 16 * MIB, .on_host = true));
    passes(MAP(BASE, 16 * MIB, 1));
    passes(UNMAP(BASE, 16 * MIB));
    passes(RESERVE(BASE + 2 * MIB, 2 * MIB));
    assert_int_equal(
        finds("free-mismatch", FREE(BASE + 2 * MIB, 4 * MIB), BAD(INVALID_ARGUMENT))->cause,
        CAUSE_addresses_reissued);
}
