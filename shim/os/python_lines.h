/* The line of an instruction, from the table in a Python code object. */
#pragma once

#include "os/peek.h"

struct line_table {
    unsigned minor; /* of the version, since 3.9, 3.10 and 3.11 each have a format of their own */
    uintptr_t start, end;
    int64_t first_line;
};

/* `instruction` counts as the frame does: in bytes for 3.9, and in pairs of them later. Gives 0 if
 * it has no line. */
uint64_t python_line(struct peek *peek, const struct line_table *table, uint64_t instruction);
