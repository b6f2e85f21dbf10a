/* A plugin that keeps Level Zero's function in a variable of the same name, as hand-written loaders
 * do. It makes no call. */
#include <dlfcn.h>
#include <stdio.h>

void *zeMemFree;

int play_main(int argc, char **argv);

int play_main(int argc, char **argv)
{
    (void)argc;
    zeMemFree = dlsym(dlopen(argv[1], RTLD_NOW), "zeMemFree");
    return puts(zeMemFree ? "filled" : "empty") < 0;
}
