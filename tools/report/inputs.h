/* Reads the files, directories and standard input that a report is made from. */
#pragma once

#include "report/model.h"

/* Set `report` and, if wanted, `shows_progress`; zero the rest. */
struct inputs {
    struct report *report;
    bool shows_progress;
    struct interval_tree logs_read;
    char *error; /* the first trouble, which ends the reading */
};

/* `path` may be "-". False on trouble. */
bool inputs_read(struct inputs *inputs, const char *path);

/* Whether `path` is one of the logs that have been read. */
bool inputs_include(const struct inputs *inputs, const char *path);

/* Returns the error, for the caller to free, or NULL. */
char *inputs_close(struct inputs *inputs);
