/* Turns frames into functions, files and lines, where addr2line and the binaries are at hand. */
#pragma once

#include "report/model.h"

void symbols_resolve(struct report *report);
