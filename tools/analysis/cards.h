/* Adds up the processes that used each card. */
#pragma once

#include "analysis/card_usage.h"
#include "common/account/sites.h"

enum {
    MOST_CARDS_IN_DETAIL = 16, /* in the text and on the page */
    SITES_AT_PEAK = 8
};

struct process;
struct report;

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
