/* Where a log lies, as the library and the tool must agree on it. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#define LOG_SUFFIX ".jsonl"

/* Makes each directory that `path` names before a slash. Returns the first error, or 0. */
int log_path_make_directories(char *path, bool is_private);

/* The descriptor that /dev/stderr or its kin names, else -1. Such a log is shared with other
 * output, even where it leads to a regular file. */
int log_path_descriptor(const char *path);

/* A run's index is the directory in which its processes link to their logs. Its name is this, the
 * owner's uid, a dash and random letters. */
#define INDEX_PREFIX "index-"

/* Whether the index at `path` is still its run's. Once that has ended, anyone can make one there.
 */
bool log_path_is_live_index(const char *path);

/* Ends the name of an index's link to a log that has lost records. */
#define LOST_SUFFIX "-lost"

/* A file in a run's index. A process that cannot leave its link there touches this instead, which
 * takes no room on the disk. */
#define INDEX_ALARM ".alarm"

/* The mode for a private file or folder that is to be made at `path`: its user's alone, unless the
 * folder above hands its group down, which is how a cluster lets an auditor read. */
mode_t log_path_private_mode(char *path, bool is_directory);
