/* Each rule: a call that it faults, and a near miss that it does not. */
#include "common/rules/leak.h"
#include "drive.h"

static void start_with_a_map(enum fix_mode fix)
{
    start(fix);
    passes(RESERVE(BASE, 16 * MIB));
    passes(CREATE(1, 4 * MIB));
    passes(MAP(BASE, 4 * MIB, 1));
}

TEST(rule_one_byte_query)
{
    start(FIX_OFF);
    passes(QUERY(1));
    const struct finding *finding =
        finds("one-byte-query", CREATE(1, 5 * MIB), BAD(UNSUPPORTED_SIZE));
    assert_int_equal(finding->query_seq, 1);
    assert_int_equal(finding->legal_size, 6 * MIB);
    finds("unaligned-size", CREATE(1, 5 * MIB + 1), BAD(UNSUPPORTED_SIZE));
}

TEST(rule_one_byte_query_blames_the_async_malloc_of_that_size)
{
    start(FIX_OFF);
    assert_true(make(QUERY(1, .async_malloc = 100), OK)->wanted_stack);
    assert_true(make(QUERY(1, .async_malloc = 5 * MIB - 1), OK)->wanted_stack);
    assert_false(make(QUERY(1, .async_malloc = 4 * MIB), OK)->wanted_stack);
    passes(QUERY(1, .async_malloc = 7 * MIB));
    const struct finding *finding =
        finds("one-byte-query", CREATE(1, 5 * MIB), BAD(UNSUPPORTED_SIZE));
    assert_int_equal(finding->query_seq, 2);
    assert_int_equal(finding->asked_size, 5 * MIB - 1);
}

TEST(rule_wrong_size_query)
{
    start(FIX_OFF);
    passes(QUERY(4 * MIB));
    finds("unaligned-size", CREATE(1, 5 * MIB), BAD(UNSUPPORTED_SIZE));
    passes(QUERY(MIB));
    assert_int_equal(
        finds("wrong-size-query", CREATE(1, 5 * MIB), BAD(UNSUPPORTED_SIZE))->query_seq, 3);
}

TEST(a_query_about_a_larger_size_is_not_blamed)
{
    start(FIX_OFF);
    passes(QUERY(MIB));
    passes(RESERVE(BASE, 8 * MIB));
    passes(CREATE(1, 8 * MIB));
    finds("unaligned-address", MAP(BASE, 64 * KIB, 1, .offset = 2 * MIB + 64 * KIB),
          BAD(UNSUPPORTED_ALIGNMENT));
}

TEST(rule_unaligned_size)
{
    start(FIX_OFF);
    assert_int_equal(finds("unaligned-size", CREATE(1, 100), BAD(UNSUPPORTED_SIZE))->page_size,
                     64 * KIB);
    passes(CREATE(1, 64 * KIB));
}

TEST(rule_unaligned_address)
{
    start(FIX_OFF);
    passes(RESERVE(BASE, 16 * MIB));
    passes(CREATE(1, 8 * MIB));
    const ze_result_t refused = BAD(UNSUPPORTED_ALIGNMENT);
    assert_int_equal(
        finds("unaligned-address", MAP(BASE + MIB, 2 * MIB, 1), refused)->legal_address,
        BASE + 2 * MIB);
    assert_int_equal(
        finds("unaligned-address", MAP(BASE, 2 * MIB, 1, .offset = 3 * MIB), refused)->legal_offset,
        4 * MIB);
}

TEST(rule_one_byte_risk)
{
    start(FIX_OFF);
    passes(CREATE(1, 4 * MIB));
    passes(QUERY(1));
    passes(CREATE(2, MIB));
    assert_int_equal(finds("one-byte-risk", CREATE(3, 4 * MIB), OK)->remedy.mode, FIX_OFF);
    passes(CREATE(4, 4 * MIB));
}

TEST(rule_fix_refused)
{
    start(FIX_GROW);
    passes(RESERVE(BASE, 16 * MIB));
    passes(CREATE(1, 6 * MIB));
    passes(CREATE(2, MIB));
    passes(MAP(BASE + 5 * MIB, MIB, 2));
    assert_int_equal(
        finds("fix-refused", MAP(BASE, 5 * MIB, 1), BAD(UNSUPPORTED_SIZE))->conflict_seq, 4);
}

TEST(rule_mapped_twice)
{
    start_with_a_map(FIX_OFF);
    assert_false(
        finds("mapped-twice", MAP(BASE + 8 * MIB, 4 * MIB, 1), BAD(INVALID_ARGUMENT))->has_result);
    passes(CREATE(2, 2 * MIB, .on_host = true));
    passes(MAP(BASE + 8 * MIB, 2 * MIB, 2));
    passes(MAP(BASE + 10 * MIB, 2 * MIB, 2));
}

TEST(rule_overlap)
{
    start_with_a_map(FIX_OFF);
    passes(CREATE(2, 2 * MIB));
    passes(CREATE(3, 2 * MIB));
    passes(MAP(BASE + 4 * MIB, 2 * MIB, 2));
    assert_int_equal(finds("overlap", MAP(BASE + 2 * MIB, 2 * MIB, 3), OK)->conflict_seq, 3);
}

TEST(rule_out_of_bounds)
{
    start(FIX_OFF);
    passes(RESERVE(BASE, 4 * MIB));
    passes(CREATE(1, 4 * MIB));
    const ze_result_t refused = BAD(INVALID_ARGUMENT);
    assert_int_equal(finds("out-of-bounds", MAP(BASE + 2 * MIB, 4 * MIB, 1), refused)->conflict_seq,
                     1);
    assert_int_equal(
        finds("out-of-bounds", MAP(BASE, 4 * MIB, 1, .offset = 2 * MIB), refused)->conflict_seq, 2);
    finds("out-of-bounds", MAP(2 * BASE, 4 * MIB, 1), refused);
    passes(MAP(BASE, 4 * MIB, 1));
}

TEST(rule_destroy_while_mapped)
{
    start_with_a_map(FIX_OFF);
    assert_false(finds("destroy-while-mapped", DESTROY(1), OK)->has_result);
    start_with_a_map(FIX_OFF);
    passes(UNMAP(BASE, 4 * MIB));
    passes(DESTROY(1));
}

TEST(rule_free_mismatch)
{
    start(FIX_OFF);
    passes(RESERVE(BASE, 4 * MIB));
    assert_int_equal(
        finds("free-mismatch", FREE(BASE, 2 * MIB), BAD(INVALID_ARGUMENT))->conflict_seq, 1);
    passes(FREE(BASE, 4 * MIB));
    assert_int_equal(
        finds("free-mismatch", FREE(BASE, 4 * MIB), BAD(INVALID_ARGUMENT))->conflict_seq, 3);
}

TEST(rule_free_while_mapped)
{
    start_with_a_map(FIX_OFF);
    assert_int_equal(finds("free-while-mapped", FREE(BASE, 16 * MIB), OK)->conflict_seq, 3);
    passes(DESTROY(1));
}

TEST(rule_partial_unmap)
{
    start_with_a_map(FIX_OFF);
    assert_int_equal(finds("partial-unmap", UNMAP(BASE, 2 * MIB), OK)->conflict_seq, 3);
    passes(UNMAP(BASE, 8 * MIB));
    assert_int_equal(ledger.held.maps, 0);
}

TEST(rule_leak)
{
    struct finding leak;
    start_with_a_map(FIX_OFF);
    assert_true(leak_find(&ledger, &leak));
    assert_int_equal(leak.held_physical, 4 * MIB);
    passes(UNMAP(BASE, 4 * MIB));
    passes(DESTROY(1));
    passes(FREE(BASE, 16 * MIB));
    assert_false(leak_find(&ledger, &leak));
}

TEST(rule_offset_ignored)
{
    const uint32_t builds[] = {33578, 39122, 0};
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        start(FIX_OFF);
        build = builds[i];
        passes(RESERVE(BASE, 8 * MIB));
        passes(CREATE(1, 4 * MIB));
        finds(i == 0 ? "offset-ignored" : "", MAP(BASE, 2 * MIB, 1, .offset = 2 * MIB), OK);
    }
}

static void start_with_two_maps(uint32_t on_build)
{
    start(FIX_OFF);
    build = on_build;
    passes(RESERVE(BASE, 8 * MIB));
    for (uintptr_t i = 0; i < 2; i++) {
        passes(CREATE(i + 1, 2 * MIB));
        passes(MAP(BASE + i * 2 * MIB, 2 * MIB, i + 1));
    }
}

TEST(rule_unmap_incomplete)
{
    start_with_two_maps(30872);
    assert_int_equal(finds("unmap-incomplete", UNMAP(BASE, 4 * MIB), OK)->conflict_seq, 5);
    passes(DESTROY(1));
    finds("unmap-incomplete", UNMAP(BASE + 2 * MIB, 8 * MIB), OK); /* past the reservation */
    finds("destroy-while-mapped", DESTROY(2), OK);
    start_with_two_maps(39122);
    passes(UNMAP(BASE, 4 * MIB));
}

TEST(rule_access_remaps)
{
    const ze_memory_access_attribute_t read_only = ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY;
    start_with_two_maps(39122);
    passes(SET(BASE, 4 * MIB, ZE_MEMORY_ACCESS_ATTRIBUTE_NONE)); /* as it is */
    assert_false(finds("access-remaps", SET(BASE, 4 * MIB, read_only), OK)->has_result);
    passes(DESTROY(2));
    start_with_two_maps(39122);
    passes(SET(BASE, 2 * MIB, read_only));
    start_with_two_maps(38646);
    passes(SET(BASE, 4 * MIB, read_only));
}

TEST(rule_breaks_on_upgrade)
{
    start(FIX_OFF);
    build = 30872;
    passes(RESERVE(BASE, 33 * MIB));
    assert_int_equal(finds("breaks-on-upgrade", CREATE(1, 5 * MIB), OK)->refusing_build, 31740);
    passes(MAP(BASE, 5 * MIB, 1));
    passes(CREATE(2, 2 * MIB));
    assert_int_equal(
        finds("breaks-on-upgrade", MAP(BASE + 5 * MIB, 2 * MIB, 2), OK)->refusing_build, 39122);
    passes(UNMAP(BASE + 5 * MIB, 2 * MIB));
    assert_int_equal(finds("breaks-on-upgrade", UNMAP(BASE, 7 * MIB), OK)->refusing_build, 34666);
}

TEST(an_old_driver_binds_the_whole_object)
{
    start(FIX_OFF);
    build = 33578;
    passes(RESERVE(BASE, 8 * MIB));
    passes(CREATE(1, 4 * MIB));
    passes(CREATE(2, 2 * MIB));
    passes(MAP(BASE + 2 * MIB, 2 * MIB, 2));
    assert_int_equal(finds("overlap", MAP(BASE, 2 * MIB, 1), OK)->conflict_seq, 4);
    passes(UNMAP(BASE, 2 * MIB));
    finds("out-of-bounds", MAP(BASE + 6 * MIB, 2 * MIB, 1), OK);
}

TEST(two_drivers_may_use_the_same_addresses)
{
    start_with_two_maps(30872);
    build = 31294;
    passes(RESERVE(BASE, 8 * MIB));
    passes(CREATE(3, 4 * MIB));
    passes(MAP(BASE, 4 * MIB, 3));
    passes(UNMAP(BASE, 4 * MIB));
    passes(FREE(BASE, 8 * MIB));
    build = 30872;
    finds("destroy-while-mapped", DESTROY(1), OK);
}

TEST(a_driver_is_named_as_people_know_it)
{
    static const struct {
        uint32_t version;
        bool is_known;
        const char *name;
    } cases[] = {{0x01030000 + 39122, true, "26.27 (build 39122)"},
                 {0x01030000 + 35000, true, "between 25.31 and 25.35 (build 35000)"},
                 {0x01030000 + 70000, false, "newer than 26.44 (build 70000)"},
                 {0x01030000 + 100, false, "older than 22.43 (build 100)"},
                 {0x01030000, false, "unknown release"},
                 {1700000000, false, "unknown release"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(driver_name(driver_build(cases[i].version)).chars, cases[i].name);
        assert_int_equal(driver_for(cases[i].version)->is_known, cases[i].is_known);
    }
}

TEST(five_findings_on_one_call_are_five)
{
    start_with_two_maps(33578);
    finds("mapped-twice out-of-bounds overlap offset-ignored breaks-on-upgrade",
          MAP(BASE + 3 * MIB, 2 * MIB, 1, .offset = 2 * MIB), OK);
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
