/* What the library and the tool must agree on about the place of a log. */
#pragma once

/* Makes each directory that `path` names before a slash. Returns the first error, or 0. */
int log_path_make_directories(char *path);

/* The descriptor that /dev/stderr or its kin names, else -1. Such a log is shared with other
 * output, even where it leads to a regular file. */
int log_path_descriptor(const char *path);

/* Ends the name of an index's link to a log that has lost records. */
#define LOST_SUFFIX "-lost"

/* A file in a run's index. A process that cannot leave its link there touches this instead, which
 * takes no room on the disk. */
#define INDEX_ALARM ".alarm"
