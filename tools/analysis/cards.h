/* Each card, and each host's pinned memory, over all the processes that used it. */
#pragma once

#include "analysis/devices.h"
#include "common/account/sites.h"

enum {
    MOST_CARDS_IN_DETAIL = 16, /* in the text and on the page */
    SITES_AT_PEAK = 8
};

struct card_usage {
    const char *host;
    uint64_t process_count;
    /* Of the process that held most; and of the one to draw, which is that unless one ran out. */
    struct device_usage *fullest, *drawn;
    size_t fullest_process, drawn_process;
    struct tenure *tenures;
    size_t tenure_count;
    struct refused_device {
        const struct device_usage *device;
        size_t process;
    } * refused;
    size_t refused_count;

    /* The rest is set by cards_conclude. */
    uint64_t peak;    /* of the fullest process or, if that is more, of several at once */
    uint64_t sharers; /* how many processes made that up */
};

/* SYCL pins a few bytes of host memory by itself, which are not worth a line. */
static inline bool cards_is_trivial(const struct card_usage *card)
{
    return card->fullest->is_host && card->peak < UINT64_C(1) << 20;
}

/* Once the process's devices have ended. */
void cards_add_process(struct process *process);

/* Marks the stacks whose names the cards need. */
void cards_show_stacks(const struct report *report);

/* Once all logs are read: adds up the processes that shared a card, makes or corrects the findings
 * that follow from that, and lists the report's cards. Those to show in detail come first, in order
 * of their numbers: any that ran out, and the fullest. */
void cards_conclude(struct report *report);

/* Fills zeroed `sites` with the largest at a device's peak. Returns the bytes that they leave. */
uint64_t cards_sites_at_peak(const struct device_usage *device, struct site *sites, size_t count);
