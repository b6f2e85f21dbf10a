/* Each card's peak, and who held it. */
#pragma once

#include "analysis/report.h"

/* "card 0 (Arc Pro B60)" or "pinned host memory" */
void peaks_put_name(struct text *text, const struct device_usage *device);

/* "12 GiB of 22.8 GiB", and what else was on the card then. */
void peaks_put_amount(struct text *text, const struct card_usage *card);

/* These put whole lines. Each card gets one, and under it up to `sites` of its largest. */
void peaks_put(struct text *text, const struct report *report, size_t sites);
void peaks_put_notes(struct text *text,
                     const struct report *report); /* leak and growth, in brief */
void peaks_put_merged(struct text *text, const struct report *report);
