/* Finds the processes that were alive since some time. A server's first records may be far older
 * than its last, so this takes a pass of its own over the log. */
#pragma once

#include "base/map.h"
#include "log/json_in.h"
#include "log/reader.h"

#include <stdio.h>

enum window_place {
    WINDOW_BEFORE,
    WINDOW_OVERDUE, /* its records are older, but the fix acted in it and it was not seen to end */
    WINDOW_INSIDE
};

/* Adds to `recent` each process that is overdue, or has a record from `since_ns` on. Reads the
 * stream to its end. */
void window_scan(FILE *stream, uint64_t since_ns, struct map *recent);

/* Of the process that this `start` record opens. */
enum window_place window_place_of(const struct log_source *source, const struct record *record);
