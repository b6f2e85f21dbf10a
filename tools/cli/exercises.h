/* The parts of the self-test that call the driver. Each runs in a process of its own, since a
 * driver may crash, and prints its outcome. */
#pragma once

#include "common/base/numbers.h"

/* Opens the loader and the `index`th device of all. False if there are not so many. */
bool exercise_open(unsigned index);

/* "BUILD TITLE POSITION: NAME" */
void exercise_describe(const char *title);

/* Chunks rounded to the 1-byte answer: each with its own reservation ("own"), "packed" into one, or
 * packed and copied by the next card ("peer"). It prints one of these, or the driver's refusal. */
void exercise_chunks(const char *layout);

#define RIGHT_BYTES "right bytes"
#define WRONG_BYTES "WRONG BYTES"
#define NO_PEER "no card can reach it"

/* The speed of a copy between two large chunks, which are "aligned" to large pages or "odd". */
void exercise_speed(const char *layout);

/* The steps of a script in tests/drivers.txt, with the results as that file has them. */
void exercise_script(const char *script);
