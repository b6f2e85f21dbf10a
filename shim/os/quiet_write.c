/* Holds the two signals back around a write, and discards one that it raises. */
#include "os/quiet_write.h"
#include "common/base/macros.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static size_t plain_write(int file, const char *bytes, size_t length, off_t offset)
{
    size_t done = 0;
    int error = 0;
    while (done < length && !error) {
        const ssize_t wrote = offset == AT_FILE_POSITION
                                  ? write(file, bytes + done, length - done)
                                  : pwrite(file, bytes + done, length - done, offset + (off_t)done);
        if (wrote > 0)
            done += (size_t)wrote;
        else if (wrote < 0 && errno == EAGAIN) /* a pipe that the host has made non-blocking */
            poll(&(struct pollfd){.fd = file, .events = POLLOUT}, 1, -1);
        else if (wrote == 0 || errno != EINTR)
            error = wrote == 0 ? EIO : errno;
    }
    errno = error;
    return done;
}

NOINLINE static size_t write_with_signals_held(int file, const char *bytes, size_t length,
                                               off_t offset)
{
    sigset_t quieted;
    sigset_t before;
    sigset_t pending;
    sigemptyset(&quieted);
    sigemptyset(&pending);
    sigaddset(&quieted, SIGPIPE);
    sigaddset(&quieted, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &quieted, &before);
    /* One that the host has blocked and not yet taken is the host's, and must stay. */
    if (sigismember(&before, SIGPIPE) || sigismember(&before, SIGXFSZ))
        sigpending(&pending);

    const size_t done = plain_write(file, bytes, length, offset);
    const int error = errno;
    const int raised = error == EPIPE ? SIGPIPE : SIGXFSZ;
    sigdelset(&quieted, error == EPIPE ? SIGXFSZ : SIGPIPE);
    if ((error == EPIPE || error == EFBIG) && !sigismember(&pending, raised))
        sigtimedwait(&quieted, NULL, &(struct timespec){0}); /* which discards it */
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = error;
    return done;
}

/* Asking for the limit is one system call, and holding the signals back is two. */
size_t quiet_write(int file, bool is_regular, const char *bytes, size_t length, off_t offset)
{
    struct rlimit limit;
    const bool may_signal =
        !is_regular || getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
    return (may_signal ? write_with_signals_held : plain_write)(file, bytes, length, offset);
}
