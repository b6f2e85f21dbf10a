/* The rules about calls that fail for another reason than their page size. */
#include "common/ledger/effects.h"
#include "drive.h"

TEST(rule_stale_handle)
{
    start(FIX_OFF);
    passes(RESERVE(BASE, 8 * MIB));
    passes(CREATE(1, 2 * MIB));
    passes(DESTROY(1));
    assert_int_equal(
        finds("stale-handle", MAP(BASE, 2 * MIB, 1), BAD(INVALID_ARGUMENT))->conflict_seq, 3);
    finds("stale-handle", DESTROY(1), OK);
    passes(CREATE(1, 2 * MIB));
    passes(MAP(BASE, 2 * MIB, 1));
}

TEST(rule_mem_free_on_map)
{
    start(FIX_OFF);
    passes(RESERVE(BASE, 8 * MIB));
    passes(CREATE(1, 2 * MIB));
    passes(MAP(BASE, 2 * MIB, 1));
    passes((struct arguments){CALL_MEM_FREE, .address = BASE + 2 * MIB});
    assert_false(
        finds("mem-free-on-map", (struct arguments){CALL_MEM_FREE, .address = BASE + 1}, OK)
            ->has_result);
}

TEST(rule_out_of_memory)
{
    start(FIX_OFF);
    passes(CREATE(1, DEVICE_MEMORY));
    const struct finding *finding =
        finds("out-of-memory", CREATE(2, 2 * MIB), BAD(OUT_OF_DEVICE_MEMORY));
    assert_int_equal(finding->held_physical, DEVICE_MEMORY);
    assert_string_equal(finding->holders[0].module, "app");
    finding = finds("out-of-memory", RESERVE(0, 2 * MIB), BAD(OUT_OF_DEVICE_MEMORY));
    assert_int_equal(finding->cause, CAUSE_address_space_full);

    passes(CREATE(2, 2 * DEVICE_MEMORY, .on_host = true));
    passes(CREATE(6, 2 * MIB));
    assert_int_equal(finds("out-of-memory", CREATE(3, 64 * MIB), OK)->cause,
                     CAUSE_device_overfilled);
    passes(CREATE(4, 2 * MIB));
    assert_false(finds("out-of-memory", CREATE(5, 2 * DEVICE_MEMORY), BAD(OUT_OF_DEVICE_MEMORY))
                     ->has_result);
}

static struct account *hold_100_mib(uint64_t by_kernel, uint64_t by_card, uint64_t freed_shared)
{
    start(FIX_OFF);
    passes(CREATE(1, 100 * MIB));
    struct account *account = accounts_find(&ledger.accounts, (uintptr_t)DEVICE);
    account->counts = (struct card_counts){by_kernel * MIB, by_card * MIB, .by_calls = 100 * MIB};
    account->freed_shared = (struct amount){freed_shared * MIB, freed_shared != 0};
    return account;
}

/* With 100 MiB held of 1024, 200 more are refused. */
static const struct finding *refused(uint64_t by_kernel, uint64_t by_card, uint64_t freed_shared)
{
    hold_100_mib(by_kernel, by_card, freed_shared);
    return finds("out-of-memory", CREATE(2, 200 * MIB), BAD(OUT_OF_DEVICE_MEMORY));
}

TEST(a_shortage_has_a_cause_only_where_the_counts_show_it)
{
    assert_int_equal(refused(0, 0, 0)->cause, CAUSE_device_unexplained);
    assert_int_equal(refused(110, 500, 0)->cause, CAUSE_device_unexplained);
    assert_int_equal(refused(110, 0, 800)->cause, CAUSE_device_unexplained);
    assert_int_equal(refused(0, 900, 800)->cause, CAUSE_rest_is_uncounted);
    assert_int_equal(refused(110, 900, 0)->cause, CAUSE_rest_is_outside);
    assert_int_equal(refused(110, 900, 0)->elsewhere, 790 * MIB);
    assert_int_equal(refused(110, 900, 0)->missing, 76 * MIB);
    assert_int_equal(refused(600, 900, 0)->cause, CAUSE_rest_is_the_drivers);
    assert_int_equal(refused(900, 0, 0)->driver_own, 800 * MIB);
    assert_int_equal(refused(900, 120, 0)->card_used, 0);
    assert_int_equal(refused(110, 900, 790)->cause, CAUSE_device_full_by_ipc);
    assert_int_equal(refused(110, 900, 500)->cause, CAUSE_rest_is_outside);
    assert_int_equal(refused(110, 900, 100)->cause, CAUSE_rest_is_outside);
    assert_int_equal(refused(110, 900, 5000)->cause, CAUSE_rest_is_outside);
}

TEST(counts_that_were_taken_earlier_follow_what_has_been_allocated_since)
{
    hold_100_mib(110, 700, 0);
    passes(CREATE(2, 200 * MIB));
    const struct finding *finding =
        finds("out-of-memory", CREATE(3, 200 * MIB), BAD(OUT_OF_DEVICE_MEMORY));
    assert_int_equal(finding->driver_own, 10 * MIB);
    assert_int_equal(finding->elsewhere, 590 * MIB);
}

TEST(without_the_ordinary_allocations_the_difference_is_nobodys)
{
    hold_100_mib(900, 900, 0)->counts.lacks_ordinary = true;
    const struct finding *finding =
        finds("out-of-memory", CREATE(2, 200 * MIB), BAD(OUT_OF_DEVICE_MEMORY));
    assert_int_equal(finding->cause, CAUSE_ordinary_uncounted);
    assert_int_equal(finding->driver_own, 0);
}

TEST(the_amount_to_free_is_rounded_up)
{
    start(FIX_OFF);
    passes(CREATE(1, DEVICE_MEMORY));
    struct finding finding =
        *finds("out-of-memory", CREATE(2, DEVICE_MEMORY), BAD(OUT_OF_DEVICE_MEMORY));
    assert_non_null(strstr(message_of(&finding), "Free 1 GiB before"));
    finding.missing += 3;
    assert_non_null(strstr(message_of(&finding), "Free 1.001 GiB before"));
    finding.missing += finding.missing / 2;
    assert_non_null(strstr(message_of(&finding), "Free 1.501 GiB before"));
}

TEST(rule_fix_out_of_memory)
{
    start(FIX_AUTO);
    passes(QUERY(1));
    passes(CREATE(1, DEVICE_MEMORY));
    assert_int_equal(
        finds("fix-out-of-memory", CREATE(2, 2 * MIB), BAD(OUT_OF_DEVICE_MEMORY))->remedy.mode,
        FIX_FIT);

    start(FIX_GROW);
    passes(CREATE(1, DEVICE_MEMORY - 6 * MIB));
    make(CREATE(2, 5 * MIB), BAD(UNSUPPORTED_SIZE));
    finds("out-of-memory", CREATE(3, 4 * MIB), BAD(OUT_OF_DEVICE_MEMORY));
    assert_int_equal(
        finds("fix-out-of-memory", CREATE(3, MIB), BAD(OUT_OF_DEVICE_MEMORY))->remedy.mode,
        FIX_FIT);
}

TEST(after_the_loaders_teardown_nothing_is_found)
{
    start(FIX_OFF);
    passes(RESERVE(BASE, 8 * MIB));
    passes(CREATE(1, 2 * MIB));
    passes(MAP(BASE, 2 * MIB, 1));
    struct arguments late[] = {UNMAP(BASE, 2 * MIB), DESTROY(1), FREE(BASE, 8 * MIB)};
    for (size_t i = 0; i < COUNT_OF(late); i++) {
        late[i].after_teardown = true;
        finds("", late[i], BAD(UNINITIALIZED));
    }
}

static const ze_result_t failures[] = {BAD(DEVICE_LOST),
                                       BAD(OUT_OF_HOST_MEMORY),
                                       BAD(OUT_OF_DEVICE_MEMORY),
                                       BAD(UNINITIALIZED),
                                       BAD(UNSUPPORTED_FEATURE),
                                       BAD(INVALID_ARGUMENT),
                                       BAD(INVALID_NULL_HANDLE),
                                       BAD(INVALID_NULL_POINTER),
                                       BAD(UNSUPPORTED_SIZE),
                                       BAD(UNSUPPORTED_ALIGNMENT),
                                       BAD(INVALID_ENUMERATION),
                                       BAD(UNSUPPORTED_ENUMERATION),
                                       BAD(UNKNOWN),
                                       ZE_RESULT_NOT_READY};

static uint64_t pick(uint64_t limit)
{
    static uint64_t state;
    state = hash_number(state, 1);
    return state % limit;
}

/* Any result for any call in any state, far beyond what a driver would give. */
TEST(no_failed_call_is_left_without_a_finding)
{
    static const size_t sizes[] = {0,       1,        64 * KIB,   2 * MIB, 4 * MIB,
                                   5 * MIB, 16 * MIB, 4096 * MIB, SIZE_MAX};
    static const uint32_t builds[] = {0, 24595, 30872, 33578, 38646, 39122};
    for (unsigned i = 0; i < 200000; i++) {
        if (i % 40 == 0) {
            start(pick(5) ? (enum fix_mode)pick(4) : FIX_FIT);
            build = builds[pick(COUNT_OF(builds))];
        }
        const struct arguments arguments = {.id = (enum call_id)pick(CALL_GET_ACCESS + 1),
                                            .address =
                                                BASE + pick(4) * 2 * MIB + pick(8) / 7 * 64 * KIB,
                                            .size = sizes[pick(COUNT_OF(sizes))],
                                            .physical = 1 + pick(3),
                                            .offset = pick(4) / 3 * sizes[pick(5)],
                                            .on_host = pick(8) == 0};
        const struct flight *flight =
            make(arguments, pick(2) ? OK : failures[pick(COUNT_OF(failures))]);
        const struct step *step = &flight->step;
        assert_in_range(flight->finding_count, 0, MOST_FINDINGS - 1);
        const bool tidies_up =
            history.was_refused && outcome_is_refusal(&step->outcome) && unmap_finds_nothing(step);
        if (!step_passed(step) && !tidies_up && flight->finding_count == 0)
            fail_msg("%s of %zu bytes gave %s", call_names[arguments.id], arguments.size,
                     RESULT_NAME(step->outcome.result));
    }
}
