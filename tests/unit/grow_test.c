/* The ledger and the grow fix together, with calls interleaved as racing threads would have them.
 */
#include "fix.h"
#include "unit.h"

#include <malloc.h>
#include <stdlib.h>

struct flight {
    struct call call;
    struct ledger_view view;
    struct ledger_entry *entry;
};

static struct flight begin(enum call_id id, uintptr_t address, size_t size, uintptr_t physical)
{
    static uint64_t seq;
    struct flight flight = {
        .call = {.id = id,
                 .seq = ++seq,
                 .address = address,
                 .size = size,
                 .physical = (ze_physical_mem_handle_t)physical,
                 .small_page = 64 * KIB,
                 .legal_size = round_up(size, size >= 2 * MIB ? 2 * MIB : 64 * KIB)},
        .entry = ledger_prepare(id)};
    ledger_look(&flight.call, &flight.view);
    flight.call.plan = fix_plan(FIX_GROW, &flight.call, &flight.view);
    ledger_claim(&flight.call, &flight.entry);
    return flight;
}

static struct plan land(struct flight flight, bool succeeds)
{
    flight.call.result = succeeds ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNKNOWN;
    ledger_settle(&flight.call, &flight.view, &flight.entry);
    free(flight.entry);
    return flight.call.plan;
}

static struct plan make(enum call_id id, uintptr_t address, size_t size, uintptr_t physical)
{
    const struct flight flight = begin(id, address, size, physical);
    return land(flight, flight.call.plan.refusal == REFUSAL_NONE);
}

#define BASE (UINT64_C(1) << 40)

/* Reserving and creating again evicts what the last test left. */
static int start_afresh(void **state)
{
    (void)state;
    make(CALL_RESERVE, BASE, 16 * MIB, 0);
    make(CALL_CREATE, 0, 5 * MIB, 1);
    make(CALL_CREATE, 0, MIB, 2);
    return 0;
}

TEST(padding_is_claimed_before_the_driver_answers)
{
    const struct flight first = begin(CALL_MAP, BASE, 5 * MIB, 1);
    assert_int_equal(first.call.plan.sent_size, 6 * MIB);
    assert_true(make(CALL_MAP, BASE + 5 * MIB, MIB, 2).withheld);
    land(first, false);
    assert_false(make(CALL_MAP, BASE + 5 * MIB, MIB, 2).withheld);
    assert_int_equal(make(CALL_MAP, BASE, 5 * MIB, 1).refusal, REFUSAL_PADDING_IS_MAPPED);
}

TEST(padding_stays_claimed_until_the_unmap_returns)
{
    make(CALL_MAP, BASE, 5 * MIB, 1);
    const struct flight unmap = begin(CALL_UNMAP, BASE, 5 * MIB, 0);
    assert_true(unmap.call.plan.by_pieces);
    assert_true(make(CALL_MAP, BASE + 5 * MIB, MIB, 2).withheld);
    ledger_drop_map(&unmap.view.overlapped);
    assert_false(make(CALL_MAP, BASE + 5 * MIB, MIB, 2).withheld);
}

TEST(a_late_free_spares_the_address_s_next_owner)
{
    const struct flight late = begin(CALL_FREE, BASE, 16 * MIB, 0);
    make(CALL_RESERVE, BASE, 7 * MIB, 0);
    land(late, true);
    assert_int_equal(make(CALL_FREE, BASE, 7 * MIB, 0).sent_size, 8 * MIB);
}

/* Intel's driver can do this once host memory has been unmapped from the older one. */
TEST(a_reservation_that_runs_into_a_live_one_does_not_evict_it)
{
    make(CALL_RESERVE, 2 * BASE, 7 * MIB, 0);
    make(CALL_RESERVE, 2 * BASE - 2 * MIB, 3 * MIB, 0);
    assert_int_equal(make(CALL_FREE, 2 * BASE, 7 * MIB, 0).sent_size, 8 * MIB);
    assert_int_equal(make(CALL_FREE, 2 * BASE - 2 * MIB, 3 * MIB, 0).sent_size, 4 * MIB);
}

/* A call gets its number when it starts, so a slow Reserve can have an older one than its
 * predecessor at those addresses. */
TEST(a_slow_reserve_still_wins_over_one_that_is_being_freed)
{
    const struct flight slow = begin(CALL_RESERVE, BASE + 2 * MIB, 16 * MIB, 0);
    make(CALL_RESERVE, BASE, 4 * MIB, 0);
    const struct flight late = begin(CALL_FREE, BASE, 4 * MIB, 0);
    land(slow, true);
    assert_int_equal(make(CALL_MAP, BASE + 2 * MIB, 5 * MIB, 1).sent_size, 6 * MIB);
    land(late, true);
    make(CALL_FREE, BASE + 2 * MIB, 16 * MIB, 0);
}

TEST(a_late_destroy_spares_the_handle_s_next_owner)
{
    const struct flight late = begin(CALL_DESTROY, 0, 0, 1);
    make(CALL_CREATE, 0, 7 * MIB, 1);
    land(late, true);
    assert_int_equal(make(CALL_MAP, BASE, 7 * MIB, 1).sent_size, 8 * MIB);
}

TEST(growth_stays_inside_the_reservation_and_the_object)
{
    assert_int_equal(make(CALL_MAP, BASE + 11 * MIB, 5 * MIB, 1).refusal, REFUSAL_PAST_RESERVATION);
    assert_int_equal(make(CALL_MAP, BASE, 3 * MIB, 2).refusal, REFUSAL_PAST_PHYSICAL);
    assert_int_equal(make(CALL_MAP, BASE, 5 * MIB, 99).refusal, REFUSAL_UNTRACKED);
}

TEST(sizes_that_were_never_legal_do_not_grow)
{
    assert_int_equal(make(CALL_CREATE, 0, 5 * MIB + 4 * KIB, 3).sent_size, 5 * MIB + 4 * KIB);
    assert_int_equal(make(CALL_CREATE, 0, 0, 3).sent_size, 0);
    assert_int_equal(make(CALL_CREATE, 0, 0 - 64 * KIB, 3).sent_size, 0 - 64 * KIB);
}

TEST(an_object_takes_at_most_256_bytes)
{
    struct ledger_entry *entry = ledger_prepare(CALL_MAP);
    assert_in_range(malloc_usable_size(entry) + sizeof(size_t), 64, 256);
    free(entry);
}

int run_grow_tests(void)
{
#define FRESH(test) cmocka_unit_test_setup(test, start_afresh)
    const struct CMUnitTest tests[] = {
        FRESH(padding_is_claimed_before_the_driver_answers),
        FRESH(padding_stays_claimed_until_the_unmap_returns),
        FRESH(a_late_free_spares_the_address_s_next_owner),
        FRESH(a_reservation_that_runs_into_a_live_one_does_not_evict_it),
        FRESH(a_slow_reserve_still_wins_over_one_that_is_being_freed),
        FRESH(a_late_destroy_spares_the_handle_s_next_owner),
        FRESH(growth_stays_inside_the_reservation_and_the_object),
        FRESH(sizes_that_were_never_legal_do_not_grow),
        FRESH(an_object_takes_at_most_256_bytes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
