/* The parts of the self-test that call the driver. Each runs in a process of its own, since a
 * driver may crash, and prints its outcome. */
#pragma once

#include "common/base/numbers.h"

/* Opens the loader and the `index`th device of all. False if there are not so many. */
bool exercise_open(unsigned index, bool under_library);

/* "BUILD TITLE POSITION: NAME" */
void exercise_describe(const char *title);

/* Chunks rounded to the 1-byte answer, each with its own reservation ("own"), or "packed". */
void exercise_chunks(const char *layout);

/* The steps of a script in tests/drivers.txt, with the results as that file has them. */
void exercise_script(const char *script);
