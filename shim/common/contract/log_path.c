/* Makes a log's folders, and knows the paths that name a descriptor. */
#include "common/contract/log_path.h"
#include "common/base/text.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

mode_t log_path_private_mode(char *path, bool is_directory)
{
    char *slash = strrchr(path, '/');
    struct stat above = {0};
    if (slash) {
        *slash = '\0';
        (void)stat(path, &above);
        *slash = '/';
    }
    return (above.st_mode & S_ISGID ? 0750 : 0700) & (is_directory ? 0777 : 0666);
}

int log_path_make_directories(char *path, bool is_private)
{
    int error = 0;
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, is_private ? log_path_private_mode(path, true) : 0777) != 0 &&
            errno != EEXIST && !error)
            error = errno;
    }
    return error;
}

int log_path_descriptor(const char *path)
{
    const char *name = path_base(path);
    if (strcmp(path, "/dev/stdout") == 0 || strcmp(path, "/dev/stderr") == 0)
        return strcmp(name, "stdout") == 0 ? STDOUT_FILENO : STDERR_FILENO;
    const bool is_numbered =
        (starts_with(path, "/dev/fd/") || starts_with(path, "/proc/self/fd/")) && *name &&
        strlen(name) < 8 && !name[strspn(name, "0123456789")];
    return is_numbered ? (int)strtol(name, NULL, 10) : -1;
}

bool log_path_is_live_index(const char *path)
{
    const char *name = path_base(path);
    struct stat status;
    if (!starts_with(name, INDEX_PREFIX) || lstat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return false;
    /* In a user namespace, the owner has another number. */
    return status.st_uid == strtoul(name + strlen(INDEX_PREFIX), NULL, 10) ||
           status.st_uid == geteuid();
}
