/* The path by which a command loads one of our libraries. It outlives the run, in a daemon or in a
 * job on another node, so nobody else may be able to make it: anyone can make /tmp/venv on a node
 * that lacks it. And LD_PRELOAD and the loader's list of drivers cannot quote a space, a colon or a
 * comma. */
#pragma once

/* Returns the installed file's own path if it will do, and else that of a copy in the user's cache,
 * to be freed. With no place for a copy it warns, or gives up if the path cannot be quoted. */
char *lasting_path_to(const char *file);
