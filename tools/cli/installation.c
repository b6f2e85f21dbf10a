/* Finds the files that came with this program, in the build tree or a movable installed one. */
#include "cli/installation.h"

#include "base/memory.h"
#include "base/output.h"
#include "common/contract/settings.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

static char *own_directory(void)
{
    char *path = realpath("/proc/self/exe", NULL);
    if (path && starts_with(path_base(path), "ld-")) { /* we were started by the dynamic linker */
        free(path);
        path = realpath(program_invocation_name, NULL);
    }
    if (!path)
        give_up("cannot find my own location in /proc/self/exe: %s", strerror(errno));
    path[path_base(path) - path - 1] = '\0';
    return path;
}

char *installation_find(const char *file)
{
    static const char *const places[] = {".", "../lib"};
    AUTO_FREE char *directory = own_directory();
    char *found = NULL;
    for (size_t i = 0; !found && i < COUNT_OF(places); i++) {
        AUTO_FREE char *candidate = must_format("%s/%s/%s", directory, places[i], file);
        found = realpath(candidate, NULL);
    }
    return found;
}

char *installation_library(const char *file)
{
    char *found = installation_find(file);
    if (!found) {
        AUTO_FREE char *directory = own_directory();
        give_up("cannot find %s in %s or in %s/../lib. If pip installed zealign, note that "
                "--target leaves it out; use --prefix",
                file, directory, directory);
    }
    return found;
}

char *installation_unpacked_loader(void)
{
    AUTO_FREE char *directory = own_directory();
    SCRATCH_TEXT(pattern);
    for (const char *letter = directory; *letter; letter++)
        text_printf(&pattern, "%s%c", strchr("*?[\\", *letter) ? "\\" : "", *letter);
    text_puts(&pattern, "/deps/usr/lib/*/" LOADER_FILE);
    glob_t matches;
    char *found =
        glob(pattern.data, 0, NULL, &matches) == 0 ? must_copy(matches.gl_pathv[0]) : NULL;
    globfree(&matches);
    return found;
}
