/* What a device says of itself, and what its driver adds to an allocation. */
#pragma once

#include "common/base/numbers.h"

#define CARD_POOL_SIZE (UINT64_C(2) << 20)

/* As measured on Intel's drivers. */
enum rounding {
    ROUNDING_UNKNOWN,
    ROUNDING_OF_ALL,   /* to 64 KiB; cards before Xe2 */
    ROUNDING_OF_LARGE, /* the same above 2 MiB; what happens below is not known */
    ROUNDING_IN_POOLS  /* the same above 2 MiB; below, as many as fit share a pool of that size */
};

/* All 0 until it has been asked. */
struct card {
    char name[96];
    char position[16]; /* as `zealign probe` gives it: driver.device, then .sub-device */
    char number[8];    /* as sycl-ls gives it; a sub-device has its card's */
    uint64_t identity; /* from its UUID, and so the same in every process */
    uint64_t size, max_allocation;
    enum rounding rounding;
};

/* About how much more than `size` an allocation of device memory takes. */
static inline uint64_t card_rounding(const struct card *card, uint64_t size)
{
    const uint64_t page = UINT64_C(64) << 10;
    const uint64_t pool = CARD_POOL_SIZE;
    const uint64_t to_page = -size % page;
    if (card->rounding == ROUNDING_UNKNOWN)
        return 0;
    if (card->rounding == ROUNDING_OF_ALL || size > pool)
        return to_page;
    const bool wastes_pool = card->rounding == ROUNDING_IN_POOLS && size > page;
    return wastes_pool ? (uint32_t)pool / ((uint32_t)pool / (uint32_t)size) - size : 0;
}
