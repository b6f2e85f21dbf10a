#include "cli/lasting_path.h"

#include "base/memory.h"
#include "base/output.h"
#include "common/contract/log_path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static bool is_plain(const char *path)
{
    return !strpbrk(path, " \t\n:,$");
}

/* Whether it lies, links followed, under a folder in which anyone can make names. */
static bool is_exposed(const char *path)
{
    AUTO_FREE char *real = realpath(path, NULL);
    struct stat status;
    for (char *slash; real && (slash = strrchr(real, '/'));) {
        *slash = '\0';
        if (stat(real, &status) == 0 && (status.st_mode & S_IWOTH))
            return true;
    }
    return false;
}

/* NULL if there is none. Root's workers may become other users, to whom its home is closed. */
static char *cache_folder(void)
{
    const char *home = getenv("HOME");
    struct stat status;
    if (geteuid() == 0 && access("/var/cache", W_OK) == 0)
        return must_copy("/var/cache/zealign");
    const bool has_own_home = home && *home == '/' && is_plain(home) && stat(home, &status) == 0 &&
                              status.st_uid == geteuid() && !(status.st_mode & S_IWOTH);
    return has_own_home ? must_format("%s/.cache/zealign", home) : NULL;
}

/* Appends the file's bytes, and returns their hash. */
static uint64_t read_library(const char *file, struct text *content)
{
    uint64_t hash = 0;
    FILE *stream = fopen(file, "re");
    unsigned char bytes[BUFSIZ];
    for (size_t length; stream && (length = fread(bytes, 1, sizeof bytes, stream));) {
        text_put(content, (const char *)bytes, length);
        for (size_t i = 0; i < length; i++)
            hash = hash_number(hash, bytes[i]);
    }
    if (!stream || ferror(stream))
        give_up("cannot read %s: %s", file, strerror(errno));
    (void)fclose(stream);
    return hash;
}

/* The file appears whole, and is never replaced, since another rank may have mapped it already. */
static void create_once(char *path, const struct text *content)
{
    const mode_t mask = umask(022);
    log_path_make_directories(path, geteuid() != 0);
    umask(mask);
    AUTO_FREE char *draft = must_format("%s-XXXXXX", path);
    const int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return;
    const bool is_whole = write(file, content->data, content->length) == (ssize_t)content->length &&
                          fchmod(file, 0644) == 0 && fsync(file) == 0;
    if (close(file) == 0 && is_whole)
        (void)!link(draft, path);
    unlink(draft);
}

/* Its folder is named for its content, so each build is copied once. NULL if it cannot be. */
static char *cached_copy(const char *file)
{
    AUTO_FREE char *cache = cache_folder();
    if (!cache)
        return NULL;
    SCRATCH_TEXT(content);
    const uint64_t hash = read_library(file, &content);
    AUTO_FREE char *copy = must_format("%s/%016" PRIx64 "/%s", cache, hash, path_base(file));
    if (access(copy, F_OK) != 0)
        create_once(copy, &content);
    struct statvfs system;
    const bool can_be_loaded = statvfs(copy, &system) == 0 && !(system.f_flag & ST_NOEXEC);
    return can_be_loaded ? must_copy(copy) : NULL;
}

char *lasting_path_to(const char *file)
{
    static bool has_warned;
    if (is_plain(file) && !is_exposed(file))
        return must_copy(file);
    char *path = cached_copy(file);
    if (!path && !is_plain(file))
        give_up(
            "LD_PRELOAD cannot hold the path %s, and no copy of it can be kept in ~/.cache (for "
            "root, /var/cache); move zealign to a path without spaces, colons or commas",
            file);
    path = path ? path : must_copy(file);
    if (is_exposed(path) && !has_warned) {
        complain("warning: where %s is missing, as on another node, any user can make it; install "
                 "zealign elsewhere before you queue jobs through it",
                 path);
        has_warned = true;
    }
    return path;
}
