/* Copies and fills, made by the host. One that touches unmapped memory, or writes to a read-only
 * map, stops there and loses the device. Hold the lock. */
#pragma once

#include <stddef.h>

void transfer_copy(char *target, const char *source, size_t size);
void transfer_fill(char *target, size_t size, const char *pattern, size_t pattern_size);
