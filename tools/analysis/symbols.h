/* Gives stacks their functions, files and lines, where addr2line and the binaries are at hand. */
#pragma once

#include "analysis/report.h"

void symbols_resolve(struct report *report);
