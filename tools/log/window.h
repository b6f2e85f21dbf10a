/* Finds the processes that were alive since some time. A server's first records may be far older
 * than its last, so this takes a pass of its own over the log. */
#pragma once

#include "base/map.h"
#include "log/json_in.h"
#include "log/reader.h"

#include <stdio.h>

/* Adds to `recent` each process that has a record from `since_ns` on. Reads the stream to its end.
 */
void window_scan(FILE *stream, uint64_t since_ns, struct map *recent);

/* Whether the process that this `start` record opens counts. */
bool window_includes(const struct log_source *source, const struct record *record);
