/* The patch without the switch: growing, the query's answer, and hiding padding. */
#include "drive.h"
#include "patch/effect.h"

#define READ_ONLY ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY

/* On a driver that refuses a size that does not fit its page. */
static const struct call_outcome *outcome_of(struct arguments arguments)
{
    const bool fits = arguments.size % (arguments.size < 2 * MIB ? 64 * KIB : 2 * MIB) == 0;
    const bool is_checked = call_is(arguments.id, ON(CREATE) | ON(MAP));
    return &make(arguments, fits || !is_checked ? OK : BAD(UNSUPPORTED_SIZE))->step.outcome;
}

static void start_growing_on(uint32_t on_build)
{
    start(FIX_GROW);
    build = on_build;
    outcome_of(RESERVE(BASE, 16 * MIB));
    outcome_of(CREATE(1, 5 * MIB));
    outcome_of(CREATE(2, MIB));
}

static void start_growing(void)
{
    start_growing_on(39122);
}

TEST(a_size_grows_only_once_it_has_been_refused)
{
    start(FIX_GROW);
    const struct flight *flight = make(CREATE(1, 5 * MIB), OK);
    assert_string_equal(sent.data, "Create 5120K; ");
    assert_false(effect_mattered(&flight->step));
    flight = make(CREATE(2, 5 * MIB), BAD(UNSUPPORTED_SIZE));
    assert_string_equal(sent.data, "Create 5120K; Create 6144K; ");
    assert_int_equal(flight->step.outcome.added_bytes, MIB);
    assert_true(effect_mattered(&flight->step));
    make(CREATE(3, 5 * MIB), BAD(OUT_OF_DEVICE_MEMORY));
    assert_string_equal(sent.data, "Create 5120K; ");
}

TEST(with_the_fix_off_every_call_goes_as_it_is)
{
    start(FIX_OFF);
    make(RESERVE(BASE, 5 * MIB), OK);
    assert_string_equal(sent.data, "Reserve 5120K; ");
    make(CREATE(1, 5 * MIB), BAD(UNSUPPORTED_SIZE));
    assert_string_equal(sent.data, "Create 5120K; ");
    assert_int_equal(make(QUERY(1), OK)->step.outcome.answer, 64 * KIB);
}

TEST(the_query_fix_asks_about_the_real_size)
{
    start(FIX_QUERY);
    assert_int_equal(make(QUERY(1), OK)->step.outcome.answer, 2 * MIB);
    assert_int_equal(make(QUERY(2), OK)->step.outcome.answer, 64 * KIB);
    const struct flight *flight = make(QUERY(1, .async_malloc = MIB), OK);
    assert_int_equal(flight->step.outcome.answer, 64 * KIB);
    assert_false(effect_mattered(&flight->step));
    flight = make(QUERY(1, .async_malloc = 5 * MIB), OK);
    assert_int_equal(flight->step.outcome.added_bytes, MIB);
    assert_true(effect_mattered(&flight->step));
}

TEST(padding_is_claimed_before_the_driver_answers)
{
    struct flight first;
    start_growing();
    begin(&first, MAP(BASE, 5 * MIB, 1));
    transmit(&first, BAD(UNSUPPORTED_SIZE));
    assert_string_equal(sent.data, "Map +0K 5120K; Map +0K 6144K; ");
    assert_int_equal(outcome_of(MAP(BASE + 5 * MIB, MIB, 2))->objection, OBJECTION_MEETS_PADDING);
    assert_string_equal(sent.data, "");
    first.step.outcome.result = BAD(INVALID_ARGUMENT);
    land(&first);
    assert_false(outcome_of(MAP(BASE + 5 * MIB, MIB, 2))->withheld);
    assert_int_equal(outcome_of(MAP(BASE, 5 * MIB, 1))->objection, OBJECTION_GROWTH_MEETS_MAP);
}

TEST(a_map_that_ends_where_padding_starts_is_the_drivers_to_judge)
{
    start_growing();
    make(MAP(BASE, 5 * MIB, 1), BAD(UNSUPPORTED_SIZE));
    assert_false(outcome_of(MAP(BASE + 4 * MIB, MIB, 2))->withheld);
    assert_string_equal(sent.data, "Map +4096K 1024K; ");
}

TEST(the_padding_of_a_map_that_failed_is_free_once_its_object_has_gone)
{
    struct flight failed;
    start_growing();
    begin(&failed, MAP(BASE, 5 * MIB, 1));
    transmit(&failed, BAD(UNSUPPORTED_SIZE));
    failed.step.outcome.result = BAD(OUT_OF_DEVICE_MEMORY);
    land(&failed);
    assert_true(outcome_of(MAP(BASE + 5 * MIB, MIB, 2))->withheld);
    make(DESTROY(1), OK);
    assert_false(outcome_of(MAP(BASE + 5 * MIB, MIB, 2))->withheld);
}

TEST(a_map_that_is_under_way_keeps_padding_out)
{
    struct flight neighbour;
    start_growing();
    begin(&neighbour, MAP(BASE + 5 * MIB, MIB, 2));
    assert_int_equal(outcome_of(MAP(BASE, 5 * MIB, 1))->objection, OBJECTION_GROWTH_MEETS_MAP);
    transmit(&neighbour, OK);
    land(&neighbour);
    assert_true(step_passed(&neighbour.step));
}

TEST(padding_stays_claimed_until_the_driver_has_unmapped_it)
{
    struct flight unmap;
    start_growing();
    outcome_of(MAP(BASE, 5 * MIB, 1));
    begin(&unmap, UNMAP(BASE, 5 * MIB));
    assert_true(outcome_of(MAP(BASE + 5 * MIB, MIB, 2))->withheld);
    transmit(&unmap, OK);
    assert_string_equal(sent.data, "Unmap +0K 6144K; ");
    land(&unmap);
    assert_false(outcome_of(MAP(BASE + 5 * MIB, MIB, 2))->withheld);
}

TEST(growth_stays_inside_the_reservation_and_the_object)
{
    start_growing();
    assert_int_equal(outcome_of(MAP(BASE + 11 * MIB, 5 * MIB, 1))->objection,
                     OBJECTION_GROWTH_PASSES_RESERVATION);
    assert_int_equal(outcome_of(MAP(BASE, 3 * MIB, 2))->objection, OBJECTION_GROWTH_PASSES_OBJECT);
    assert_int_equal(outcome_of(MAP(BASE, 3 * MIB, 1, .offset = 4 * MIB))->objection,
                     OBJECTION_GROWTH_PASSES_OBJECT);
    assert_int_equal(outcome_of(MAP(BASE, 5 * MIB, 99))->objection, OBJECTION_UNTRACKED);
}

TEST(a_part_of_a_grown_object_needs_room_for_all_of_it_on_an_old_driver)
{
    start_growing_on(33578);
    assert_int_equal(outcome_of(MAP(BASE, 2 * MIB, 1))->sent_size, 6 * MIB);
    outcome_of(UNMAP(BASE, 2 * MIB));
    outcome_of(MAP(BASE + 4 * MIB, MIB, 2));
    assert_int_equal(outcome_of(MAP(BASE, 2 * MIB, 1))->objection, OBJECTION_PADDING_IS_BOUND);
    assert_string_equal(sent.data, "");
}

TEST(sizes_that_were_never_legal_do_not_grow)
{
    start_growing();
    assert_int_equal(outcome_of(CREATE(3, 5 * MIB + 4 * KIB))->sent_size, 5 * MIB + 4 * KIB);
    assert_int_equal(make(CREATE(3, 0), BAD(UNSUPPORTED_SIZE))->step.outcome.sent_size, 0);
    assert_int_equal(outcome_of(CREATE(3, 0 - 64 * KIB))->sent_size, 0 - 64 * KIB);
}

TEST(nothing_grows_once_the_ledger_has_lost_track)
{
    start_growing();
    ledger.ran_out = true;
    assert_int_equal(outcome_of(CREATE(3, 5 * MIB))->sent_size, 5 * MIB);
    assert_int_equal(outcome_of(RESERVE(2 * BASE, 5 * MIB))->sent_size, 5 * MIB);
}

TEST(a_grown_reservation_is_freed_as_the_driver_has_it)
{
    start(FIX_GROW);
    passes(RESERVE(BASE, 7 * MIB));
    assert_int_equal(make(GET(BASE, 8 * MIB), OK)->extent, 7 * MIB);
    passes(FREE(BASE, 7 * MIB));
    assert_string_equal(sent.data, "Free +0K 8192K; ");
}

TEST(an_old_driver_gets_a_range_map_by_map)
{
    start_growing_on(33578);
    outcome_of(CREATE(3, MIB));
    outcome_of(MAP(BASE, MIB, 2));
    outcome_of(MAP(BASE + MIB, MIB, 3));
    assert_true(outcome_of(UNMAP(BASE, 2 * MIB))->repairs_range);
    assert_string_equal(sent.data, "Unmap +0K 1024K; Unmap +1024K 1024K; ");
    assert_int_equal(ledger.held.maps, 0);
}

TEST(a_set_names_a_grown_map_as_the_driver_has_it)
{
    start_growing();
    outcome_of(MAP(BASE, 5 * MIB, 1));
    passes(SET(BASE, 5 * MIB, READ_ONLY));
    assert_string_equal(sent.data, "Set +0K 6144K read-only; ");
}

/* Drivers after 26.31 answer with the run of equal maps from the address. */
TEST(a_run_of_equal_access_ends_where_padding_starts)
{
    start_growing();
    outcome_of(MAP(BASE, 5 * MIB, 1));
    assert_int_equal(make(GET(BASE + MIB, 6 * MIB), OK)->extent, 4 * MIB);
}
