/* What may be told of a command line: the program, and an interpreter's script. Any other word may
 * be a secret. */
#pragma once

#include "common/base/text.h"

/* Each points into the command line, or is "". */
struct command_names {
    const char *program;
    const char *script;
    const char *module; /* Python's, after -m */
};

/* `words` each end in a NUL, as in /proc/PID/cmdline; the last does so at `words + length`. A first
 * word with spaces is split at them, unless it names `executable`: it is a title that the process
 * has given itself, or a command line that has been joined. */
struct command_names command_line_read(char *words, size_t length, const char *executable);

/* "./app", "python3 train.py" or "python3 -m pytest" */
void command_line_put_names(struct text *text, const struct command_names *names);
