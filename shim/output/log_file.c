#include "output/log_file.h"

#include "os/burst.h"
#include "os/process.h"
#include "os/quiet_write.h"
#include "output/console.h"
#include "output/log_name.h"
#include "util/log_path.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NAME_ATTEMPTS = 100000,
    /* Out of the way of a host that counts on the lowest free number, or on dup2 to a low one. */
    HIGH_DESCRIPTOR = 700,
    /* O_NONBLOCK, or opening a FIFO without a reader would hang the host. */
    OPEN_FLAGS = O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK
};

static struct {
    char path[PATH_MAX];
    int descriptor; /* -1 when there is none */
    bool was_opened;
    struct stat identity;
    /* pwrite leaves a descriptor's position alone, so an improbable position marks it as ours,
     * and lseek checks that at a fraction of the cost of fstat. 0 for a pipe or a device. */
    off_t mark;
    off_t length;
    bool may_signal; /* a pipe, or a file under a limit on its size */
    bool in_mid_line;
    bool warned;
    uint64_t lost;
} file = {.descriptor = -1};

static void warn_once(const char *path, const char *reason)
{
    if (!file.warned)
        console_say("warning: cannot write the log %s: %s. The program goes on; lost records are "
                    "counted",
                    path, reason);
    file.warned = true;
}

static bool is_the_log(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && status.st_dev == file.identity.st_dev &&
           status.st_ino == file.identity.st_ino;
}

static bool descriptor_is_ours(void)
{
    if (file.descriptor < 0)
        return false;
    return file.mark ? lseek(file.descriptor, 0, SEEK_CUR) == file.mark
                     : is_the_log(file.descriptor);
}

static void adopt(int descriptor)
{
    file.descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
    if (file.descriptor < 0)
        file.descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    const int error = errno;
    close(descriptor);
    errno = error;
    fcntl(file.descriptor, F_SETFL, O_APPEND);

    const off_t mark = ((off_t)0x7a << 32) + (off_t)(process_time_ns() & UINT32_MAX);
    const bool marked =
        S_ISREG(file.identity.st_mode) && lseek(file.descriptor, mark, SEEK_SET) == mark;
    file.mark = marked ? mark : 0;
    errno = error;
}

/* A name that the user spelt out may be a pipe, a device, or an empty file made for the purpose.
 * The lock settles which of several processes gets an empty file. */
static int open_as_named(const char *path)
{
    const int descriptor = open(path, OPEN_FLAGS | O_CREAT, 0666);
    struct stat status;
    if (descriptor < 0 || (fstat(descriptor, &status) == 0 && !S_ISREG(status.st_mode)) ||
        log_path_is_standard_stream(path))
        return descriptor;
    const bool taken = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!taken && lseek(descriptor, 0, SEEK_END) == 0)
        return descriptor;
    close(descriptor);
    errno = EEXIST;
    return -1;
}

static int create(const char *wanted, bool generated)
{
    for (unsigned number = 0; number < NAME_ATTEMPTS; number++) {
        struct text path = text_over(file.path, sizeof file.path);
        log_name_number(&path, wanted, number);
        /* O_EXCL follows no symbolic link, and never opens another process's log. */
        const int descriptor = generated || number
                                   ? open(file.path, OPEN_FLAGS | O_CREAT | O_EXCL, 0666)
                                   : open_as_named(file.path);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
    return -1;
}

/* Made for a log that could not be opened too: the tool must not take that for "no calls". */
static void link_from(const char *index, const char *target)
{
    static char bytes[PATH_MAX];
    struct text link = text_over(bytes, sizeof bytes);
    text_printf(&link, "%s/", index);
    text_decimal(&link, process_time_ns());
    text_printf(&link, "-%d", getpid());
    if (symlink(target, link.data) != 0 && errno != ENOENT)
        warn_once(link.data, strerror(errno));
}

void log_file_open(const char *setting, const char *index)
{
    static char bytes[PATH_MAX - 16];
    struct text wanted = text_over(bytes, sizeof bytes);
    bool generated;
    const char *fault = log_name_expand(setting, &wanted, &generated);
    if (fault) {
        warn_once(setting, fault);
    } else {
        (void)log_path_make_directories(wanted.data); /* opening will tell */
        const int descriptor = create(wanted.data, generated);
        file.was_opened = descriptor >= 0 && fstat(descriptor, &file.identity) == 0;
        if (file.was_opened)
            adopt(descriptor);
        if (file.descriptor < 0)
            warn_once(file.path, strerror(errno));
    }
    if (*index)
        link_from(index, fault ? setting : file.path);
}

/* The old number may be the host's by now, so it is forgotten and never closed. */
static bool reopen(void)
{
    file.descriptor = -1;
    if (!file.was_opened)
        return false;
    const int descriptor = open(file.path, OPEN_FLAGS);
    if (descriptor >= 0 && !is_the_log(descriptor)) {
        close(descriptor);
        warn_once(file.path, "another file has taken its name");
        return false;
    }
    if (descriptor >= 0)
        adopt(descriptor);
    if (file.descriptor < 0)
        warn_once(file.path, strerror(errno));
    return file.descriptor >= 0;
}

static bool check_descriptor(void)
{
    struct rlimit limit;
    const uint64_t start_ns = process_time_ns();
    const bool is_limited = getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
    burst_note_system_call(process_time_ns() - start_ns);
    const bool is_open = descriptor_is_ours() || reopen();
    file.may_signal = is_limited || !file.mark;
    return is_open;
}

static bool append(const char *bytes, size_t length)
{
    const size_t written = (file.may_signal ? quiet_write : plain_write)(
        file.descriptor, bytes, length, file.mark ? file.length : AT_FILE_POSITION);
    file.length += (off_t)written;
    if (written)
        file.in_mid_line = bytes[written - 1] != '\n';
    return written == length;
}

static bool append_line(const struct text *record)
{
    return (!file.in_mid_line || append("\n", 1)) && append(record->data, record->length);
}

void log_file_write(const struct text *record, uint64_t time_ns)
{
    /* A failure in a burst may only mean that another thread has closed the descriptor. */
    bool written =
        burst_goes_on(time_ns) && file.descriptor >= 0 && !file.lost && append_line(record);
    if (!written && check_descriptor() && !(written = append_line(record)))
        warn_once(file.path, strerror(errno));
    file.lost += !written;
    burst_leave();
}

uint64_t log_file_lost(void)
{
    return file.lost;
}

void log_file_after_fork(void)
{
    if (descriptor_is_ours())
        close(file.descriptor);
    file.descriptor = -1;
    file.was_opened = file.in_mid_line = file.warned = false;
    file.length = 0;
    file.lost = 0;
}
