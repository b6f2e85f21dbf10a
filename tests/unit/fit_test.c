/* The fit fix, and the Maps that it keeps from the driver. */
#include "drive.h"

/* A chunk of 5 MiB, whose own object the fix has rounded down to 4 MiB. */
static void start_with_chunk(void)
{
    start(FIX_FIT);
    passes(RESERVE(BASE, 32 * MIB));
    struct step create;
    begin(&create, CREATE(1, 5 * MIB));
    create.call.result = BAD(UNSUPPORTED_SIZE);
    assert_true(core_retry(&create, (struct cut){{0, 4 * MIB, MIB}}));
    assert_int_equal(create.call.plan.sent_size, 4 * MIB);
    land(&create, OK);
}

/* Each would make a tail of its own, and the two maps would show different bytes. */
TEST(two_threads_do_not_cut_one_chunk_at_once)
{
    struct step first;
    start_with_chunk();
    begin(&first, MAP(BASE, 5 * MIB, 1));
    assert_true(first.call.plan.by_pieces);
    const struct finding *findings =
        finds("mapped-twice fix-refused", MAP(BASE + 8 * MIB, 5 * MIB, 1), BAD(INVALID_ARGUMENT));
    assert_int_equal(findings[1].cause, CAUSE_pieces_have_no_room);

    land(&first, BAD(INVALID_ARGUMENT));
    assert_true(make(MAP(BASE + 8 * MIB, 5 * MIB, 1), OK)->call.plan.by_pieces);
}

TEST(pieces_go_only_into_a_free_part_of_a_known_reservation)
{
    const uintptr_t over_a_map = BASE, past_the_end = BASE + 28 * MIB, unreserved = 2 * BASE;
    const uintptr_t places[] = {over_a_map, past_the_end, unreserved};
    start_with_chunk();
    passes(CREATE(2, MIB));
    passes(MAP(BASE + 4 * MIB, MIB, 2));
    for (size_t i = 0; i < COUNT_OF(places); i++)
        assert_true(make(MAP(places[i], 5 * MIB, 1), BAD(INVALID_ARGUMENT))->call.plan.withheld);
}
