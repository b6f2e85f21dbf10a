/* Tells a redirection from a file that has only inherited the number. */
#include "os/streams.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum {
    DESCRIPTORS_SEARCHED = 256
};

static struct first_stream {
    bool was_open;
    struct stat status;
    atomic_int kept_at; /* where the host was last seen to keep a copy; or 0 */
} first_streams[STDERR_FILENO + 1];

/* As fstat, for the members that identify a file. Asking for its times too would make each write
 * after that dearer, since Linux then keeps them more finely. Some sandboxes forbid statx. */
static bool identify(int descriptor, struct stat *status)
{
    struct statx found;
    if (statx(descriptor, "", AT_EMPTY_PATH, STATX_TYPE | STATX_INO | STATX_NLINK, &found) != 0)
        return fstat(descriptor, status) == 0;
    status->st_dev = makedev(found.stx_dev_major, found.stx_dev_minor);
    status->st_ino = found.stx_ino;
    status->st_mode = found.stx_mode;
    status->st_nlink = found.stx_nlink;
    return true;
}

/* A descriptor that closes on exec was not inherited: an earlier constructor has opened it. */
void streams_capture(void)
{
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        first_streams[descriptor].was_open =
            fcntl(descriptor, F_GETFD) == 0 &&
            fstat(descriptor, &first_streams[descriptor].status) == 0;
}

static bool is_first(const struct first_stream *first, const struct stat *status)
{
    return status->st_dev == first->status.st_dev && status->st_ino == first->status.st_ino;
}

static bool is_kept_at(const struct first_stream *first, int descriptor)
{
    struct stat status;
    return descriptor > STDERR_FILENO && fstat(descriptor, &status) == 0 &&
           is_first(first, &status);
}

/* A test runner that captures output keeps a copy of the stream, to put it back later. */
static bool is_kept(struct first_stream *first)
{
    if (is_kept_at(first, first->kept_at))
        return true;
    for (int descriptor = 0; descriptor < DESCRIPTORS_SEARCHED; descriptor++) {
        if (is_kept_at(first, descriptor)) {
            first->kept_at = descriptor;
            return true;
        }
    }
    return false;
}

bool stream_is_usable(int descriptor, struct stat *now)
{
    if (!identify(descriptor, now))
        return false;
    if (descriptor != STDOUT_FILENO && descriptor != STDERR_FILENO)
        return true;
    struct first_stream *first = &first_streams[descriptor];
    if (!first->was_open)
        return false;
    if (is_first(first, now) || isatty(descriptor))
        return true;
    /* Test runners capture output in pipes, and in nameless files, as tmpfile makes them. */
    const bool is_nameless = S_ISREG(now->st_mode) && now->st_nlink == 0;
    return (S_ISFIFO(now->st_mode) || (is_nameless && is_kept(first))) &&
           !(fcntl(descriptor, F_GETFD) & FD_CLOEXEC);
}
