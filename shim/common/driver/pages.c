/* Gives back the large page that the switch takes away. */
#include "common/driver/pages.h"

size_t pages_as_released(enum large_pages restored, size_t size, size_t answer)
{
    if (restored == LARGE_PAGES_AS_ANSWERED || size < RELEASED_LARGE_PAGE)
        return answer;
    const size_t rounded = round_up(size, RELEASED_LARGE_PAGE);
    const bool wastes_too_much = restored == LARGE_PAGES_OF_WSL && rounded - size > rounded / 10;
    return wastes_too_much ? answer : max_u64(answer, RELEASED_LARGE_PAGE);
}
