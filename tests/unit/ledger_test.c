/* What calls do to the ledger, also when threads interleave them. */
#include "drive.h"

static const struct ledger_entry *reservation_at(uintptr_t address)
{
    return ledger_reservation_at(&ledger, span_of(0, address, 1));
}

static void start_with_a_map(void)
{
    start(FIX_OFF);
    passes(RESERVE(BASE, 16 * MIB));
    passes(CREATE(1, 4 * MIB));
    passes(MAP(BASE, 4 * MIB, 1));
}

/* The driver has done its part, and the thread has yet to tell the ledger. */
static void delay(struct flight *flight, struct arguments arguments)
{
    begin(flight, arguments);
    transmit(flight, OK);
}

TEST(holdings_and_peaks_follow_the_calls)
{
    start(FIX_GROW);
    passes(RESERVE(BASE, 16 * MIB));
    make(CREATE(1, 5 * MIB), BAD(UNSUPPORTED_SIZE));
    passes(CREATE(2, 2 * MIB));
    passes(MAP(BASE, 2 * MIB, 2));
    assert_memory_equal(&ledger.held, (&(struct holdings){16 * MIB, 8 * MIB, MIB, 1, 2, 1}),
                        sizeof ledger.held);
    passes(UNMAP(BASE, 2 * MIB));
    passes(DESTROY(1));
    passes(DESTROY(2));
    passes(FREE(BASE, 16 * MIB));
    assert_memory_equal(&ledger.held, &(struct holdings){0}, sizeof ledger.held);
    assert_memory_equal(&ledger.totals, (&(struct totals){16 * MIB, 8 * MIB, MIB, 1}),
                        sizeof ledger.totals);
}

TEST(a_call_that_fails_gives_nothing_back)
{
    start_with_a_map();
    const struct holdings before = ledger.held;
    make(UNMAP(BASE, 4 * MIB), BAD(INVALID_ARGUMENT));
    make(DESTROY(1), BAD(INVALID_ARGUMENT));
    make(FREE(BASE, 16 * MIB), BAD(INVALID_ARGUMENT));
    assert_memory_equal(&ledger.held, &before, sizeof before);
}

TEST(what_a_destroy_under_way_has_given_back_is_not_counted_twice)
{
    struct flight late;
    start(FIX_OFF);
    passes(CREATE(1, 4 * MIB));
    delay(&late, DESTROY(1));
    passes(CREATE(2, 4 * MIB));
    land(&late);
    assert_int_equal(ledger.totals.peak_physical, 4 * MIB);
    assert_int_equal(ledger.held.physical_bytes, 4 * MIB);
}

TEST(a_late_free_spares_the_next_owner_of_its_address)
{
    struct flight late;
    start_with_a_map();
    passes(UNMAP(BASE, 4 * MIB));
    delay(&late, FREE(BASE, 16 * MIB));
    passes(RESERVE(BASE, 8 * MIB));
    land(&late);
    assert_int_equal(ledger.held.reserved_bytes, 8 * MIB);
}

TEST(a_late_destroy_spares_the_next_owner_of_its_handle)
{
    struct flight late;
    start(FIX_OFF);
    passes(CREATE(1, 4 * MIB));
    delay(&late, DESTROY(1));
    passes(CREATE(1, 8 * MIB));
    land(&late);
    assert_int_equal(ledger.held.physical_bytes, 8 * MIB);
}

/* Intel's driver can do this once host memory has been unmapped from the older one. */
TEST(a_reservation_that_runs_into_a_live_one_does_not_evict_it)
{
    start(FIX_OFF);
    passes(RESERVE(BASE + 2 * MIB, 8 * MIB));
    passes(RESERVE(BASE, 4 * MIB));
    assert_int_equal(ledger.held.reservations, 2);
    passes(FREE(BASE + 2 * MIB, 8 * MIB));
    assert_int_equal(ledger.held.reserved_bytes, 4 * MIB);
}

/* A call gets its number when it starts, so a slow Reserve can have an older one than its
 * predecessor at those addresses. */
TEST(a_slow_reserve_still_wins_over_one_that_is_being_freed)
{
    struct flight slow;
    struct flight late;
    start(FIX_OFF);
    delay(&slow, RESERVE(BASE + 2 * MIB, 16 * MIB));
    passes(RESERVE(BASE, 4 * MIB));
    delay(&late, FREE(BASE, 4 * MIB));
    land(&slow);
    assert_int_equal(reservation_at(BASE + 2 * MIB)->extent.size, 16 * MIB);
    land(&late);
}

TEST(a_failed_map_stays_only_where_the_driver_keeps_it)
{
    start_with_a_map();
    passes(CREATE(2, 2 * MIB));
    make(MAP(BASE + 4 * MIB, 2 * MIB, 2), BAD(INVALID_ARGUMENT));
    assert_int_equal(ledger.held.maps, 1);
    make(MAP(BASE + 4 * MIB, 2 * MIB, 2), BAD(DEVICE_LOST));
    assert_true(ledger_next_map(&ledger, NULL, span_of(0, BASE + 4 * MIB, 1))->extent.failed);
}

TEST(an_unmap_takes_what_this_driver_takes)
{
    start_with_a_map();
    make(UNMAP(BASE, 2 * MIB), OK);
    assert_int_equal(ledger.held.maps, 1);
    make(UNMAP(BASE, 4 * MIB), BAD(UNKNOWN));
    assert_int_equal(ledger.held.maps, 0);

    start(FIX_OFF);
    build = 33578;
    passes(RESERVE(BASE, 16 * MIB));
    passes(CREATE(1, 4 * MIB));
    passes(MAP(BASE, 4 * MIB, 1));
    make(UNMAP(BASE, 2 * MIB), OK);
    assert_int_equal(ledger.held.maps, 0);
}

TEST(a_map_outlives_its_object_but_not_its_reservation)
{
    start_with_a_map();
    make(DESTROY(1), OK);
    assert_true(ledger_next_map(&ledger, NULL, span_of(0, BASE, 1))->extent.is_orphan);
    make(FREE(BASE, 16 * MIB), OK);
    assert_int_equal(ledger.held.maps, 0);
}

TEST(the_latest_endings_are_remembered)
{
    static struct endings endings;
    for (uint64_t seq = 1; seq <= COUNT_OF(endings.ring) + 1; seq++)
        endings_note(&endings, seq, seq * 100, 10);
    assert_int_equal(endings_named(&endings, 100).seq, 0);
    assert_int_equal(endings_named(&endings, 200).seq, 2);
    assert_int_equal(endings_holding(&endings, 209).seq, 2);
    assert_int_equal(endings_holding(&endings, 210).seq, 0);
}
