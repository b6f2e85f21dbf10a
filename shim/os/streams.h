/* Whether the host's standard output and error are still what their numbers suggest. A file that
 * the host opens after closing one gets its number, and our lines must stay out of that data. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

/* Notes the files that are on descriptors 1 and 2 as the process starts. */
void streams_capture(void);

/* False if the descriptor is closed, or is 1 or 2 and may hold a file of the host's own. Fills in
 * the device, inode, mode and links of `now`. */
bool stream_is_usable(int descriptor, struct stat *now);
