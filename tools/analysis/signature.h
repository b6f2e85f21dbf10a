/* What tells a finding from all others, in words that outlast a rebuild:
 *
 *     misaligned = zePhysicalMemCreate < Pool::grow(long) < main in app @ test_large
 *
 * Outside of a test, an interpreter's script stands last: `in libffi from tools/serve.py`.
 * A baseline is a list of these. */
#pragma once

#include "analysis/place.h"
#include "analysis/report.h"
#include "base/map.h"

struct signature {
    const char *text;
    bool lacks_function; /* the one that made the call is not known */
    bool is_wide;        /* nor is a test */
    struct map places; /* the chains of source lines, or else of addresses, that share this text */
};

/* Gives each test of each finding its signature. Stacks must have their names by now. */
void signatures_assign(struct report *report);

/* The owner's innermost functions, as far as they belong to the program and not to what runs it.
 * Returns how many it has found, up to `most`. */
size_t signature_functions(const struct group *group, const struct frame **frames, size_t most);

/* Appends the line of a baseline that waives this kernel. */
void signature_put_kernel(struct text *text, const struct kernel *kernel);

/* Appends a line of a baseline, with the parameters of its test hashed as a signature has them. */
void signature_put_stored(struct text *text, const char *line);
