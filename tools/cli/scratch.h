/* The directory that carries one run's settings to its children.
 *
 * It holds a link to the library, which gives LD_PRELOAD a path without spaces, and a settings
 * file beside that link, which reaches children whose environment keeps only LD_PRELOAD. */
#pragma once

#include <stdio.h>

/* Removed again by scratch_remove, or when the program exits. */
const char *scratch_create(void);
void scratch_remove(void);

/* Unless `signal` is 0: says the message, removes the directory, and dies of that signal. */
void scratch_stop_on(int signal, const char *message);

/* Links to `target` from the directory; returns the link's path, to be freed. */
char *scratch_link(const char *target, const char *name);

/* A new file in the directory, for reading and writing. */
FILE *scratch_open(const char *name);

void scratch_write_settings(void);
