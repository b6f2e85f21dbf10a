#include "util/log_path.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

int log_path_make_directories(char *path)
{
    int error = 0;
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST && !error)
            error = errno;
    }
    return error;
}

bool log_path_is_standard_stream(const char *path)
{
    static const char prefix[] = "/dev/std";
    return strncmp(path, prefix, sizeof prefix - 1) == 0;
}
