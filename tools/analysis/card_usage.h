/* One card, or one host's pinned memory, over all the processes that used it. */
#pragma once

#include "analysis/device_usage.h"

struct card_usage {
    const char *host;
    uint64_t process_count;
    /* Of the process that held most; and of the one to draw, which is that unless one ran out. */
    struct device_usage *fullest, *drawn;
    size_t fullest_process, drawn_process;
    struct tenure *tenures;
    size_t tenure_count;
    struct failed_device {
        const struct device_usage *device;
        size_t process;
    } * failed;
    size_t failed_count;
    uint64_t possible_peak; /* of one process, with what it may have taken after its last record */

    /* The rest is set by cards_conclude. */
    uint64_t peak;    /* of the fullest process or, if that is more, of several at once */
    uint64_t sharers; /* how many processes made that up */
};

/* SYCL takes a few bytes of each by itself, which are not worth a line. */
static inline bool cards_is_trivial(const struct card_usage *card)
{
    const uint64_t least = card->fullest->is_host ? 1 << 20 : 1 << 12;
    return card->peak < least && !card->fullest->borrowed &&
           (card->fullest->is_host || !card->drawn->failure.group);
}
