/* What a device says of itself, and what has been counted on it. */
#pragma once

#include "common/base/numbers.h"

/* All 0 until it has been asked. */
struct card {
    char name[96];
    char position[16]; /* as `zealign probe` gives it: driver.device, then .sub-device */
    char number[8];    /* as sycl-ls gives it; a sub-device has its card's */
    uint64_t identity; /* from its UUID, and so the same in every process */
    uint64_t size;     /* what the driver offers */
    uint64_t max_allocation;
    bool is_integrated;
};

/* Intel's driver offers 95% of a card, and lets a program take the rest too. */
static inline uint64_t card_capacity(uint64_t size)
{
    return max_u64(round_up(add_saturating(size, size / 19), UINT64_C(2) << 20), size);
}

/* Taken only when an allocation has failed. A count is 0 where there is none. */
struct card_counts {
    uint64_t by_kernel; /* what the process holds */
    uint64_t by_card;   /* what all processes hold, up to the card's `size` */
    uint64_t by_calls;  /* what the account held at that moment */
    uint64_t failures, time_ns;
    bool lacks_ordinary; /* the account does, under ZEALIGN_WATCH=virtual */
    char pci[24];        /* as in 0000:03:00.0; "" if the driver does not say */
};
