#include "cli/preload_self.h"

#include "base/memory.h"
#include "base/output.h"
#include "cli/installation.h"
#include "common/contract/settings.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* As the kernel has them, so with the dynamic linker's own, if that started this program. */
static char **own_arguments(void)
{
    char **arguments = NULL;
    size_t count = 0;
    FILE *file = fopen("/proc/self/cmdline", "re");
    if (!file)
        give_up("cannot read /proc/self/cmdline: %s", strerror(errno));
    for (char *word = NULL; getdelim(&word, &(size_t){0}, '\0', file) > 0; word = NULL)
        APPEND(arguments, count) = word;
    APPEND(arguments, count) = NULL;
    (void)fclose(file);
    return arguments;
}

/* The library is named by a descriptor, since LD_PRELOAD cannot hold a space or a colon. */
void preload_self(void)
{
    static const char descriptors[] = "/proc/self/fd/";
    if (dlsym(RTLD_DEFAULT, "zealign_version"))
        return;
    const char *others = getenv("LD_PRELOAD");
    AUTO_FREE char *path = installation_library(LIBRARY_FILE);
    if (others && starts_with(others, descriptors))
        give_up("the dynamic linker does not preload %s", path);
    const int library = open(path, O_RDONLY);
    if (library < 0)
        give_up("cannot open %s: %s", path, strerror(errno));
    setenv("LD_PRELOAD", must_format("%s%d %s", descriptors, library, others ? others : ""), 1);
    execv("/proc/self/exe", own_arguments());
    give_up("cannot start again with the library preloaded: %s", strerror(errno));
}
