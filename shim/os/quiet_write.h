/* Writes that cannot send the host SIGPIPE or SIGXFSZ. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define AT_FILE_POSITION (-1)

/* Writes at `offset`, or AT_FILE_POSITION. Returns how much was written; errno says why not all.
 * `is_regular` says that the file is known to be a regular one, which is cheaper. */
size_t quiet_write(int file, bool is_regular, const char *bytes, size_t length, off_t offset);
