/* Writes that cannot send the host SIGPIPE or SIGXFSZ. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

#define AT_FILE_POSITION (-1)

/* Writes at `offset`, or AT_FILE_POSITION. Returns how much was written; errno says why not all. */
size_t quiet_write(int file, const char *bytes, size_t length, off_t offset);

/* The same without the two system calls that hold the signals back, where none can come. */
size_t plain_write(int file, const char *bytes, size_t length, off_t offset);
