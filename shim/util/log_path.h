/* What the library and the tool must agree on about the place of a log. */
#pragma once

#include <stdbool.h>

/* Makes each directory that `path` names before a slash. Returns the first error, or 0. */
int log_path_make_directories(char *path);

/* /dev/stderr and its kin: shared with other output, even where they lead to a regular file. */
bool log_path_is_standard_stream(const char *path);
