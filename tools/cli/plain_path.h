/* LD_PRELOAD and the loader's list of drivers cannot quote a space, a colon or a comma. */
#pragma once

/* Returns a path to the file without any of those, to be freed. If its own has one, that is through
 * a link in the user's home, which stays and which no other user can make. Gives up without one. */
char *plain_path_to(const char *file);
