/* Finds the files that came with this program, in the build tree or a movable installed one. */
#pragma once

/* An absolute path, to be freed. Gives up if the library is not there. */
char *installation_library(const char *file);

/* The loader that `make` unpacked for a system without one; NULL if there is none. */
char *installation_unpacked_loader(void);
