/* A finding's fields as JSON, which are the same in the log and in a report. */
#pragma once

#include "common/finding/finding.h"

enum holding {
    HELD_NOW,
    HELD_AT_PEAK,
    HELD_NOW_AND_AT_PEAK
};

/* `stack` is the finding's own. */
void finding_put_json(struct text *text, const struct finding *finding, const struct frames *stack);
void stack_put_json(struct text *text, const char *key, const struct frames *stack);
void holders_put_json(struct text *text, const struct holder *holders, size_t most,
                      enum holding which);
