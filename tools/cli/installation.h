/* Finds the files that came with this program, in the build tree or a movable installed one. */
#pragma once

/* The real path of a file in the libraries' folder, to be freed; NULL if it is not there. */
char *installation_find(const char *file);

/* The same, but gives up if the library is not there. */
char *installation_library(const char *file);

/* The loader that `make` unpacked for a system without one; NULL if there is none. */
char *installation_unpacked_loader(void);
