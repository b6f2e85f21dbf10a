/* The patch under the driver's switch. */
#include "drive.h"
#include "patch/effect.h"

#define READ_ONLY ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY
#define ODD (7424 * KIB)

static void start_with_pool(uint32_t on_build)
{
    start(FIX_FIT);
    build = on_build;
    passes(RESERVE(BASE, 32 * MIB));
}

static bool needs_fix(struct arguments arguments)
{
    return effect_mattered(&make(arguments, OK)->step);
}

TEST(a_call_needed_the_switch_if_the_released_driver_would_have_refused_it)
{
    start_with_pool(39122);
    assert_false(needs_fix(CREATE(1, 4 * MIB)));
    assert_false(needs_fix(CREATE(2, 64 * KIB)));
    assert_false(needs_fix(CREATE(3, ODD, .on_host = true)));
    assert_true(needs_fix(CREATE(4, ODD)));
    assert_string_equal(sent.data, "Create 7424K; ");
    assert_false(needs_fix(MAP(BASE, 64 * KIB, 2)));
    assert_true(needs_fix(MAP(BASE + 64 * KIB, 4 * MIB, 1)));
    assert_true(needs_fix(MAP(BASE + 8 * MIB, 2 * MIB, 4, .offset = 3 * MIB)));
    assert_false(needs_fix(RESERVE(2 * BASE, ODD)));
    assert_string_equal(sent.data, "Reserve 7424K; ");
    assert_false(effect_mattered(&make(CREATE(5, ODD), BAD(OUT_OF_DEVICE_MEMORY))->step));
}

TEST(an_old_driver_needed_the_switch_for_less)
{
    start_with_pool(30872);
    assert_false(needs_fix(CREATE(1, 5 * MIB))); /* by its rounding bug */
    assert_true(needs_fix(CREATE(2, 7 * MIB)));
    assert_false(needs_fix(MAP(BASE + MIB, 5 * MIB, 1)));
    assert_true(needs_fix(RESERVE(2 * BASE, 7 * MIB)));
}

TEST(queries_are_answered_as_without_the_switch)
{
    start(FIX_FIT);
    assert_int_equal(make(QUERY(1), OK)->step.outcome.answer, 64 * KIB);
    assert_int_equal(make(QUERY(2 * MIB - 1), OK)->step.outcome.answer, 64 * KIB);
    assert_int_equal(make(QUERY(2 * MIB), OK)->step.outcome.answer, 2 * MIB);
    device.restored = LARGE_PAGES_OF_WSL;
    assert_int_equal(make(QUERY(5 * MIB), OK)->step.outcome.answer, 64 * KIB);
    assert_int_equal(make(QUERY(3840 * KIB), OK)->step.outcome.answer, 2 * MIB);
}

TEST(a_large_reservation_keeps_its_aligned_base)
{
    start(FIX_FIT);
    build = 30872;
    const struct flight *flight = make(RESERVE(BASE + 64 * KIB, 8 * MIB), OK);
    assert_string_equal(sent.data, "Reserve 8192K; Reserve 10240K; Free +64K 8192K; ");
    assert_int_equal(flight->step.call.address, BASE + 2 * MIB);
    assert_false(effect_mattered(&flight->step));
    assert_int_equal(make(GET(BASE + 2 * MIB, 10 * MIB), OK)->extent, 8 * MIB);
    passes(FREE(BASE + 2 * MIB, 8 * MIB));
    assert_string_equal(sent.data, "Free +64K 10240K; ");
    assert_int_equal(make(RESERVE(BASE + 64 * KIB, MIB), OK)->step.call.address, BASE + 64 * KIB);
}

TEST(beside_another_card_a_reservation_stays_where_the_driver_put_it)
{
    start(FIX_FIT);
    build = 30872;
    device.may_have_peers = true;
    passes(RESERVE(BASE + 64 * KIB, 8 * MIB));
    assert_string_equal(sent.data, "Reserve 8192K; ");
}

static void map_side_by_side(size_t first, size_t second)
{
    passes(CREATE(1, first));
    passes(CREATE(2, second));
    passes(MAP(BASE, first, 1));
    passes(MAP(BASE + first, second, 2));
}

TEST(a_set_over_several_maps_goes_map_by_map)
{
    start_with_pool(39122);
    map_side_by_side(MIB, 2 * MIB);
    passes(SET(BASE, 3 * MIB, READ_ONLY));
    assert_string_equal(sent.data, "Set +0K 1024K read-only; Set +1024K 2048K none; "
                                   "Set +1024K 2048K read-only; ");
    assert_int_equal(ledger.held.maps, 2);
    passes(SET(BASE, 3 * MIB, READ_ONLY)); /* another thread may have changed it back */
    assert_string_equal(sent.data, "Set +0K 1024K read-only; Set +1024K 2048K read-only; ");

    start_with_pool(39122);
    map_side_by_side(2 * MIB, 2 * MIB);
    assert_true(needs_fix(SET(BASE, 4 * MIB, READ_ONLY))); /* without, it lost both */
}

TEST(a_set_that_touched_no_map_without_the_switch_touches_none_with_it)
{
    start_with_pool(39122);
    map_side_by_side(2 * MIB, MIB);
    assert_false(needs_fix(SET(BASE, 3 * MIB, READ_ONLY)));
    assert_string_equal(sent.data, "Set +0K 3071K read-only; ");
}

TEST(an_odd_set_is_guarded_whatever_the_ledger_holds)
{
    start_with_pool(39122);
    passes(SET(BASE, 3 * MIB, ZE_MEMORY_ACCESS_ATTRIBUTE_NONE)); /* which it had, with no map */
    assert_string_equal(sent.data, "Set +0K 3071K none; ");
}

TEST(a_set_passes_over_a_map_that_the_driver_has_yet_to_refuse)
{
    struct flight doomed;
    start_with_pool(39122);
    map_side_by_side(MIB, 2 * MIB);
    passes(CREATE(3, 8 * MIB));
    begin(&doomed, MAP(BASE + 2 * MIB, MIB, 3, .offset = MIB));
    make(SET(BASE, 3 * MIB, READ_ONLY), OK);
    assert_null(strstr(sent.data, "Map"));
    transmit(&doomed, BAD(INVALID_ARGUMENT));
    land(&doomed);
    assert_int_equal(ledger.held.maps, 2);
}

TEST(a_set_is_not_sent_whole_for_the_sake_of_another_threads_map)
{
    struct flight other;
    start_with_pool(39122);
    passes(CREATE(3, 4 * MIB));
    make(SET(BASE, 4 * MIB, READ_ONLY), OK); /* a Map could land there at any moment */
    assert_string_equal(sent.data, "Set +0K 4095K read-only; ");
    map_side_by_side(2 * MIB, 2 * MIB);
    begin(&other, MAP(BASE, 4 * MIB, 3));
    make(SET(BASE, 4 * MIB, ZE_MEMORY_ACCESS_ATTRIBUTE_NONE), OK);
    assert_string_equal(sent.data, "Set +0K 2048K none; Set +2048K 2048K none; ");
    transmit(&other, BAD(INVALID_ARGUMENT));
    land(&other);
}

TEST(a_set_goes_whole_where_the_driver_does_not_remap)
{
    start_with_pool(33578);
    map_side_by_side(2 * MIB, MIB);
    passes(SET(BASE, 3 * MIB, READ_ONLY));
    assert_string_equal(sent.data, "Set +0K 3072K read-only; ");
}

TEST(a_set_that_goes_map_by_map_keeps_offsets_and_host_maps)
{
    start_with_pool(39122);
    passes(CREATE(1, 7 * MIB));
    passes(CREATE(2, MIB, .on_host = true));
    passes(MAP(BASE, 2 * MIB, 1, .offset = 4 * MIB));
    passes(MAP(BASE + 2 * MIB, MIB, 2));
    passes(SET(BASE, 3 * MIB, READ_ONLY));
    assert_string_equal(sent.data,
                        "Unmap +0K 2048K; Map +0K 2048K from 4096K; Set +2048K 1023K read-only; ");
}

static enum objection objection_to(struct arguments arguments)
{
    return make(arguments, OK)->step.outcome.objection;
}

static void start_with_two_objects(uint32_t on_build, bool may_place_whole)
{
    start_with_pool(on_build);
    device.may_place_whole = may_place_whole;
    passes(CREATE(1, 8 * MIB));
    passes(CREATE(2, 8 * MIB));
}

TEST(a_neighbour_is_kept_out_of_the_rest_of_an_object_that_is_bound_whole)
{
    for (int is_old = 0; is_old < 2; is_old++) {
        start_with_two_objects(is_old ? 33578 : 39122, !is_old);
        passes(MAP(BASE, ODD, 1));
        assert_int_equal(objection_to(MAP(BASE + ODD, ODD, 2)), OBJECTION_MEETS_REST);
        assert_string_equal(sent.data, "");
        assert_int_equal(objection_to(MAP(BASE + 8 * MIB, ODD, 2)), OBJECTION_NONE);

        passes(UNMAP(BASE, ODD));
        assert_int_equal(objection_to(MAP(BASE + 8 * MIB - ODD, ODD, 1)), OBJECTION_REST_MEETS_MAP);
        assert_int_equal(objection_to(MAP(BASE + 32 * MIB - ODD, ODD, 1)),
                         OBJECTION_REST_PASSES_RESERVATION);
    }
}

TEST(i915_places_an_object_before_a_map_that_has_an_offset)
{
    start_with_two_objects(39122, true);
    passes(MAP(BASE + 8 * MIB, 3 * MIB, 1, .offset = 4 * MIB));
    passes(CREATE(3, MIB));
    assert_int_equal(objection_to(MAP(BASE + 5 * MIB, MIB, 3)), OBJECTION_MEETS_REST);
    assert_int_equal(objection_to(MAP(BASE + 3 * MIB, MIB, 3)), OBJECTION_NONE);
}

TEST(the_rest_of_an_odd_object_and_of_host_memory_is_guarded_too)
{
    start_with_two_objects(39122, true);
    passes(CREATE(3, 3 * MIB));
    passes(MAP(BASE, 2 * MIB, 3));
    assert_int_equal(objection_to(MAP(BASE + 2 * MIB, 8 * MIB, 1)), OBJECTION_MEETS_REST);
    passes(CREATE(4, 8 * MIB, .on_host = true));
    passes(MAP(BASE + 8 * MIB, ODD, 4));
    assert_int_equal(objection_to(MAP(BASE + 8 * MIB + ODD, 8 * MIB, 1)), OBJECTION_MEETS_REST);
}

TEST(parts_lie_side_by_side_where_only_their_length_is_bound)
{
    start_with_two_objects(39122, false);
    passes(MAP(BASE, ODD, 1));
    passes(MAP(BASE + ODD, ODD, 2));
}

TEST(parts_that_need_no_switch_are_left_to_the_driver)
{
    start_with_two_objects(39122, true);
    passes(MAP(BASE, 4 * MIB, 1));
    passes(MAP(BASE + 4 * MIB, 4 * MIB, 2));
    assert_string_equal(sent.data, "Map +4096K 4096K; ");
}

TEST(without_its_switch_fit_grows_and_names_the_mode_that_works)
{
    start(FIX_FIT);
    device = (struct device_facts){.pages = device.pages, .switch_state = SWITCH_config_file};
    passes(QUERY(1));
    passes(RESERVE(BASE, 32 * MIB));
    passes(CREATE(2, MIB));
    finds("", CREATE(1, 5 * MIB), BAD(UNSUPPORTED_SIZE));
    finds("", MAP(BASE, 5 * MIB, 1), BAD(UNSUPPORTED_SIZE));
    const struct finding *finding = finds("fix-refused", MAP(BASE + 5 * MIB, MIB, 2), OK);
    assert_int_equal(finding->remedy.mode, FIX_AUTO);
    assert_non_null(strstr(message_of(finding), "neo.config"));
}

TEST(a_negative_size_stays_refused)
{
    start_with_pool(39122);
    assert_int_equal(finds("unaligned-size", CREATE(1, 0 - 64 * KIB), OK)->result,
                     BAD(UNSUPPORTED_SIZE));
    assert_string_equal(sent.data, "");
}

TEST(the_rounding_bug_takes_and_refuses_the_same_sizes_under_the_switch)
{
    start_with_pool(30872);
    assert_false(effect_mattered(&make(CREATE(1, 4164 * KIB), BAD(UNSUPPORTED_SIZE))->step));
    assert_string_equal(sent.data, "Create 4164K; Create 4224K; ");
    assert_int_equal(make(CREATE(2, 7172 * KIB), OK)->step.outcome.result, BAD(UNSUPPORTED_SIZE));
    passes(RESERVE(2 * BASE, 5 * MIB));
    assert_string_equal(sent.data, "Reserve 6144K; ");
    assert_int_equal(make(GET(2 * BASE, 6 * MIB), OK)->extent, 6 * MIB);
}
