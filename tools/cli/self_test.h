/* `probe --self-test`: checks the bug, each fix, and what zealign believes of the driver. */
#pragma once

#include "common/contract/calls.h"

/* Returns the exit status. */
int self_test(void);

/* The parts that call the driver, in exercises.c. Each runs in a process of its own, since a driver
 * may crash, and prints its outcome. */

/* Opens the loader and the `index`th device of all. False if there are not so many. */
bool exercise_open(unsigned index, bool under_library);

/* "BUILD POSITION: NAME" */
void exercise_describe(const char *unused);

/* Chunks rounded to the 1-byte answer, each with its own reservation ("own"), or "packed". */
void exercise_chunks(const char *layout);

/* The steps of a script in tests/drivers.txt, with the results as that file has them. */
void exercise_script(const char *script);
