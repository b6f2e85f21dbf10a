/* Gives stacks their functions, files and lines, where addr2line and the binaries are at hand. */
#pragma once

#include "analysis/report.h"

/* Call once, after shown_mark. Only the stacks that it has marked are looked up. */
void symbols_resolve(struct report *report);
