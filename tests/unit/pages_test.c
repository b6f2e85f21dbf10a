#include "common/ask/page_sizes.h"
#include "unit.h"

struct card {
    size_t small, step, large, own_page_from;
};

static ze_result_t answer(ze_context_handle_t context, ze_device_handle_t device, size_t size,
                          size_t *page)
{
    (void)context;
    const struct card *card = (const struct card *)(void *)device;
    if (card->own_page_from && size >= card->own_page_from && !(size & (size - 1)))
        *page = size;
    else
        *page = card->step && size >= card->step ? card->large : card->small;
    return ZE_RESULT_SUCCESS;
}

#define CARD(...)                                                                                  \
    (&(struct page_source){answer, (ze_context_handle_t)1,                                         \
                           .device = (ze_device_handle_t)(void *)&(struct card){__VA_ARGS__}})

TEST(the_step_is_found_wherever_it_is)
{
    assert_int_equal(pages_learn(CARD(64 * KIB, 2 * MIB, 2 * MIB, 8 * GIB)).large_from, 2 * MIB);
    assert_int_equal(pages_learn(CARD(4 * KIB, 1234567, MIB, 0)).large_from, 1234567);
    assert_int_equal(pages_learn(CARD(64 * KIB, 0, 0, 0)).large_from, 0);
}

/* Taking it for the step would round every allocation to 8 GiB. */
TEST(a_page_for_one_size_alone_is_no_step)
{
    assert_int_equal(pages_learn(CARD(64 * KIB, 0, 0, 8 * GIB)).large_from, 0);
}

TEST(rounding_follows_the_page_of_its_result)
{
    assert_int_equal(pages_legal_size(CARD(64 * KIB, 2 * MIB, 2 * MIB, 0), 191496192), 192937984);
    assert_int_equal(pages_legal_size(CARD(64 * KIB, MIB, 2 * MIB, 0), MIB - 1), 2 * MIB);
    assert_int_equal(pages_legal_size(CARD(64 * KIB, 0, 0, 0), 0), 64 * KIB);
}

TEST(rounding_does_not_wrap)
{
    assert_int_equal(pages_legal_size(CARD(64 * KIB, 2 * MIB, 2 * MIB, 0), SIZE_MAX - MIB), 0);
}
