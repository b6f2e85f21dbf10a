/* Reads the files, directories and standard input that a report is made from, each only once. */
#pragma once

#include "base/map.h"
#include "log/reader.h"

/* Set the first two, and zero the rest. */
struct inputs {
    struct log_sink *sink;
    uint64_t since_ns;       /* processes that had ended by then are left out */
    uint64_t alive_ns;       /* as in struct log_source, for the next log */
    bool read_a_drop_box;    /* a folder in which any user can leave files, as an audit has */
    struct map already_read; /* by device and inode */
};

/* `path` may be "-". Returns why it cannot be read, to be freed, or NULL. What is wrong inside a
 * directory is noted instead, and the rest of it is read. */
char *inputs_read(struct inputs *inputs, const char *path);

/* Counts a log whose evidence is missing. It takes over `fault`, and does nothing for NULL. */
void inputs_note_unread(struct inputs *inputs, char *fault);

/* Whether the process of this open log still runs, as far as the file system's locks show. */
bool inputs_is_live(int log);

/* Whether `path` is one of the logs that have been read. */
bool inputs_include(const struct inputs *inputs, const char *path);

void inputs_close(struct inputs *inputs);
