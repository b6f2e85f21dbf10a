/* What tells a finding from all others, in words that outlast a rebuild:
 *
 *     misaligned = zePhysicalMemCreate < Pool::grow(long) < main in app @ test_large
 *
 * A baseline is a list of these. */
#pragma once

#include "analysis/place.h"
#include "analysis/report.h"
#include "base/map.h"

struct signature {
    const char *text;
    bool is_wide;      /* neither the function that made the call nor a test is known */
    struct map places; /* the chains of source lines that share this text */
};

/* Gives each test of each finding its signature. Stacks must have their names by now. */
void signatures_assign(struct report *report);

/* The owner's innermost functions, as far as they belong to the program and not to what runs it.
 * Returns how many it has found, up to `most`. */
size_t signature_functions(const struct group *group, const struct frame **frames, size_t most);
