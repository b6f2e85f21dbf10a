/* The name of a test, without what may be secret in it. pytest puts a test's parameters in its
 * name, as in `test_db.py::test_open[postgres://ann:password@host]`. */
#pragma once

#include "common/base/text.h"

/* Appends the first `length` bytes of `name`. Parameters that are not a few short plain words are
 * replaced by their hash, as in `[hash-0a1b2c3d]`, which a second pass leaves alone. */
void test_name_put(struct text *text, const char *name, size_t length);
