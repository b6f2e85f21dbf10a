/* The other processes on a card that has run out. */
#pragma once

#include "analysis/report.h"
#include "common/base/text.h"

/* Puts whole lines, for each card on which a finding leaves room for others to be the cause. They
 * name the largest processes that the kernel shows to this user now. */
void neighbours_put(struct text *text, const struct report *report);
