#include "cli/plain_path.h"

#include "base/memory.h"
#include "base/output.h"
#include "common/contract/log_path.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char unquotable[] = " \t\n:,$";

static bool is_own_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & S_IWOTH);
}

static bool links_to(const char *link, const char *folder)
{
    char target[PATH_MAX] = "";
    return readlink(link, target, sizeof target - 1) > 0 && strcmp(target, folder) == 0;
}

char *plain_path_to(const char *file)
{
    if (!strpbrk(file, unquotable))
        return must_copy(file);
    const char *home = getenv("HOME");
    AUTO_FREE char *folder = must_format("%.*s", (int)(path_base(file) - file), file);
    if (!home || *home != '/' || strpbrk(home, unquotable) || !is_own_folder(home))
        give_up("LD_PRELOAD cannot hold the path %s, and HOME is no place for a link to it; move "
                "zealign to a path without spaces, colons or commas",
                file);
    AUTO_FREE char *link =
        must_format("%s/.cache/zealign/%016" PRIx64, home, hash_string(0, folder));
    const int error = log_path_make_directories(link, true);
    if (symlink(folder, link) != 0 && !links_to(link, folder))
        give_up("cannot make %s, a link to %s: %s", link, folder, strerror(error ? error : errno));
    return must_format("%s/%s", link, path_base(file));
}
