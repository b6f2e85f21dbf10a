/* The temporary files of one run. They are closed to other users, and nothing depends on them once
 * the run has ended. */
#pragma once

#include "common/contract/run_tag.h"
#include "common/contract/settings.h"

#include <stdio.h>

/* Makes the directory, and in it an index (see log_path.h), whose path it returns to be freed. */
char *scratch_create(void);

/* Makes the run's settings file, and returns the tag that leads to it. */
struct run_tag scratch_take_tag(enum fix_mode mode);
void scratch_write_settings(const struct setting_values *values);

/* A new file in the directory, for reading and writing. */
FILE *scratch_open(const char *name);

/* This also happens when the program exits. */
void scratch_remove(void);

/* Unless `signal` is 0: says the message, removes the files, and dies of that signal. */
void scratch_stop_on(int signal, const char *message);
