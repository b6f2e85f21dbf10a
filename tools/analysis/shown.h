/* Chooses the stacks whose names are looked up. That takes half a second in a large binary. */
#pragma once

#include "analysis/report.h"
#include "analysis/suppressions.h"

enum shown {
    SHOWN_NOTHING,
    SHOWN_SUMMARY, /* that of `zealign run` */
    SHOWN_ALL
};

/* Marks the stacks that will be printed, and those that a suppression has to be compared with. */
void shown_mark(struct report *report, enum shown shown, const struct suppressions *suppressions);
