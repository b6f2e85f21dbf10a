/* Which mode a finding names, and how findings rank. */
#include "common/rules/bad_access.h"
#include "drive.h"

static struct remedy remedy_for(struct arguments arguments)
{
    const struct flight *flight = make(arguments, BAD(UNSUPPORTED_SIZE));
    assert_in_range(flight->finding_count, 1, MOST_FINDINGS);
    return flight->findings[flight->finding_count - 1].remedy;
}

TEST(fit_is_advised_for_whatever_the_switch_lets_through)
{
    start(FIX_OFF);
    assert_int_equal(remedy_for(CREATE(1, 5 * MIB)).mode, FIX_FIT);
    assert_int_equal(remedy_for(CREATE(1, 5 * MIB + 4 * KIB)).advice, ADVICE_caller_must_change);
    assert_int_equal(remedy_for(CREATE(1, DEVICE_MEMORY + MIB)).advice, ADVICE_no_room);
}

TEST(fit_is_not_advised_where_its_switch_is_blocked)
{
    start(FIX_OFF);
    device.switch_state = SWITCH_key_is_set;
    assert_int_equal(remedy_for(CREATE(1, 5 * MIB)).mode, FIX_GROW);
    passes(QUERY(1));
    passes(CREATE(2, 64 * KIB));
    const struct remedy remedy = remedy_for(CREATE(1, 5 * MIB));
    assert_int_equal(remedy.mode, FIX_AUTO);
    assert_int_equal(remedy.least_bytes, 3 * MIB - 64 * KIB);
}

TEST(an_obstacle_that_the_user_can_remove_is_no_dead_end)
{
    start(FIX_OFF);
    passes(RESERVE(BASE, 16 * MIB));
    passes(CREATE(1, 2 * MIB));
    device.switch_state = SWITCH_config_file;
    assert_int_equal(remedy_for(MAP(BASE + MIB, 2 * MIB, 1)).advice, ADVICE_taken_once_freed);
    device.switch_state = SWITCH_ignored;
    assert_int_equal(remedy_for(MAP(BASE + MIB, 2 * MIB, 1)).mode, FIX_OFF);
}

TEST(a_part_of_an_object_that_is_placed_whole_is_sent_to_auto_if_that_can_help)
{
    start(FIX_OFF);
    device.may_place_whole = true;
    passes(RESERVE(BASE, 16 * MIB));
    passes(CREATE(1, 8 * MIB));
    assert_int_equal(remedy_for(MAP(BASE, 5 * MIB, 1)).advice, ADVICE_taken_if_clear);
    passes(QUERY(1));
    assert_int_equal(remedy_for(MAP(BASE, 5 * MIB, 1)).mode, FIX_AUTO);
}

TEST(no_mode_is_advised_for_a_second_address)
{
    start(FIX_OFF);
    passes(QUERY(1));
    passes(RESERVE(BASE, 16 * MIB));
    make(CREATE(1, 6 * MIB), OK);
    passes(MAP(BASE, 6 * MIB, 1));
    assert_int_equal(remedy_for(MAP(BASE + 8 * MIB, 5 * MIB, 1)).mode, FIX_OFF);
}

TEST(what_a_thread_gives_back_after_a_refusal_follows_from_it)
{
    start(FIX_OFF);
    passes(RESERVE(BASE, 16 * MIB));
    for (uintptr_t i = 0; i < 3; i++) {
        passes(CREATE(i + 1, MIB));
        passes(MAP(BASE + i * MIB, MIB, i + 1));
    }
    const uint64_t refusal =
        finds("unaligned-size", CREATE(9, 5 * MIB), BAD(UNSUPPORTED_SIZE))->seq;
    const struct finding *finding = finds("destroy-while-mapped", DESTROY(1), OK);
    assert_int_equal(finding->follows_seq, refusal);
    assert_int_equal(finding->severity, SEVERITY_WARNING);
    finding = finds("destroy-while-mapped", DESTROY(2, .on_other_thread = true), OK);
    assert_int_equal(finding->severity, SEVERITY_ERROR);
    passes(CREATE(9, 6 * MIB));
    assert_int_equal(finds("destroy-while-mapped", DESTROY(3), OK)->severity, SEVERITY_ERROR);
}

TEST(an_unknown_driver_that_accepts_a_call_gives_no_error)
{
    start(FIX_OFF);
    build = 70000;
    passes(RESERVE(BASE, 16 * MIB));
    passes(CREATE(1, 2 * MIB));
    passes(MAP(BASE, 2 * MIB, 1));
    const struct finding *finding = finds("mapped-twice", MAP(BASE + 2 * MIB, 2 * MIB, 1), OK);
    assert_int_equal(finding->severity, SEVERITY_WARNING);
    assert_true(finding->is_unproven);
    finding = finds("mapped-twice", MAP(BASE + 4 * MIB, 2 * MIB, 1), BAD(INVALID_ARGUMENT));
    assert_int_equal(finding->severity, SEVERITY_ERROR);
}

static void explains(uintptr_t address, enum cause cause, uint64_t conflict_seq)
{
    struct finding finding;
    bad_access_explain(&ledger, "scale", address, true, &finding);
    assert_int_equal(finding.cause, cause);
    assert_int_equal(finding.conflict_seq, conflict_seq);
    assert_non_null(strstr(message_of(&finding), "scale wrote to"));
}

TEST(rule_bad_access)
{
    start(FIX_OFF);
    explains(BASE, CAUSE_access_unreserved, 0);
    passes(RESERVE(BASE, 16 * MIB));
    passes(CREATE(1, 2 * MIB));
    passes(MAP(BASE, 2 * MIB, 1));
    explains(BASE + MIB, CAUSE_access_forbidden, 3);
    explains(BASE + 2 * MIB, CAUSE_access_unmapped, 1);
    passes(UNMAP(BASE, 2 * MIB));
    explains(BASE + MIB, CAUSE_access_after_unmap, 4);
    passes(FREE(BASE, 16 * MIB));
    explains(BASE + MIB, CAUSE_access_after_free, 5);
    passes(RESERVE(BASE, 16 * MIB));
    explains(BASE + MIB, CAUSE_access_unmapped, 6);
}
