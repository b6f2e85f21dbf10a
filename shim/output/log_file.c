/* Opens the log, checks its descriptor before each write, and owns up to what is lost. */
#include "output/log_file.h"
#include "common/contract/log_path.h"
#include "os/process.h"
#include "os/quiet_write.h"
#include "output/console.h"
#include "output/log_name.h"
#include "output/setup.h"

#include <errno.h>
#include <fcntl.h>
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
     * and lseek checks that at a fraction of the cost of fstat. 0 unless it is a file of ours. */
    off_t mark;
    off_t length;
    bool may_signal; /* a pipe, or a file under a limit on its size */
    bool in_mid_line;
    bool warned;
    off_t lost_field; /* where the start record has room to count lost records; else 0 */
} file = {.descriptor = -1};

uint64_t log_file_records, log_file_lost;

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

/* A stream is shared, position and all: opened anew, a file would be written over by the host. */
static void adopt(int descriptor, bool is_stream)
{
    file.descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
    if (file.descriptor < 0)
        file.descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    file.mark = 0;
    if (is_stream)
        return;
    const int error = errno;
    close(descriptor);
    fcntl(file.descriptor, F_SETFL, O_APPEND);
    /* The lock lasts as long as the process, and so tells a reader that more may come. */
    if (S_ISREG(file.identity.st_mode))
        flock(file.descriptor, LOCK_EX | LOCK_NB);
    const off_t mark = ((off_t)0x7a << 32) + (off_t)(process_time_ns() & UINT32_MAX);
    if (S_ISREG(file.identity.st_mode) && lseek(file.descriptor, mark, SEEK_SET) == mark)
        file.mark = mark;
    errno = error;
}

/* A name that the user spelt out may be a pipe, a device, or an empty file made for the purpose.
 * The lock settles which of several processes gets an empty file. */
static int open_as_named(const char *path, mode_t mode)
{
    const int descriptor = open(path, OPEN_FLAGS | O_CREAT, mode);
    struct stat status;
    if (descriptor < 0 || (fstat(descriptor, &status) == 0 && !S_ISREG(status.st_mode)))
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
    for (unsigned number = 0, attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        struct text path = text_over(file.path, sizeof file.path);
        number = attempt ? log_name_free_number(&path, wanted, number) : 0;
        log_name_number(&path, wanted, number);
        const mode_t mode = setup.is_private ? log_path_private_mode(file.path, false) : 0666;
        /* O_EXCL follows no symbolic link, and never opens another process's log. */
        const int descriptor = generated || number
                                   ? open(file.path, OPEN_FLAGS | O_CREAT | O_EXCL, mode)
                                   : open_as_named(file.path, mode);
        struct stat status;
        /* Whatever the umask, and also for an empty file that was there before. */
        if (setup.is_private && descriptor >= 0 && fstat(descriptor, &status) == 0 &&
            S_ISREG(status.st_mode))
            fchmod(descriptor, mode);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
    return -1;
}

static void link_from_indexes(const char *suffix)
{
    static char bytes[PATH_MAX];
    for (const char *index = setup.index; *index; index += *index == ':') {
        struct text link = text_over(bytes, sizeof bytes);
        const size_t length = strcspn(index, ":");
        text_printf(&link, "%.*s/%" PRIu64 "-%d%s", (int)length, index, process_time_ns(), getpid(),
                    suffix);
        if (symlink(file.path, link.data) != 0 && errno != ENOENT) {
            warn_once(link.data, strerror(errno));
            text_cut(&link, length);
            text_puts(&link, "/" INDEX_ALARM);
            utimensat(AT_FDCWD, link.data, NULL, 0);
        }
        index += length;
    }
}

/* Returns what went wrong, or NULL. Either way `file.path` names the log. */
static const char *open_at(const char *setting)
{
    static char bytes[PATH_MAX - 16];
    struct text wanted = text_over(bytes, sizeof bytes);
    struct text path = text_over(file.path, sizeof file.path);
    text_puts(&path, setting);
    int descriptor = log_path_descriptor(setting);
    const bool is_stream = descriptor >= 0;
    if (is_stream && !process_stream_is_usable(descriptor))
        return "the program has closed it, or put a file of its own there";
    if (!is_stream) {
        bool generated;
        const char *fault = log_name_expand(setting, &wanted, &generated);
        if (fault)
            return fault;
        const int error = log_path_make_directories(wanted.data, setup.is_private);
        descriptor = create(wanted.data, generated);
        if (descriptor < 0 && errno == ENOENT && error)
            errno = error; /* why its folder is missing */
    }
    file.was_opened = descriptor >= 0 && fstat(descriptor, &file.identity) == 0;
    if (file.was_opened)
        adopt(descriptor, is_stream);
    return file.descriptor < 0 ? strerror(errno) : NULL;
}

void log_file_open(void)
{
    const char *indexes = setup.index;
    const char *fault = open_at(setup.log);
    if (fault)
        warn_once(file.path, fault);
    /* Also to a log that could not be opened: the tool must not take that for "no calls". */
    link_from_indexes("");
    /* A worker that has changed its user can still write to the outermost run's index. */
    const char *colon = strrchr(indexes, ':');
    if (fault && *indexes && !open_at(colon ? colon + 1 : indexes))
        link_from_indexes("");
}

/* The old number may be the host's by now, so it is forgotten and never closed. */
static bool reopen(void)
{
    file.descriptor = -1;
    if (!file.was_opened)
        return false;
    const int stream = log_path_descriptor(file.path);
    const int descriptor = stream >= 0 ? stream : open(file.path, OPEN_FLAGS);
    if (descriptor >= 0 && !is_the_log(descriptor)) {
        if (stream < 0)
            close(descriptor);
        warn_once(file.path, "another file has taken its name");
        return false;
    }
    if (descriptor >= 0)
        adopt(descriptor, stream >= 0);
    if (file.descriptor < 0)
        warn_once(file.path, strerror(errno));
    return file.descriptor >= 0;
}

static bool check_descriptor(void)
{
    struct rlimit limit;
    const bool is_limited = getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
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

/* A log that cannot grow can still be written over, and so own up to what it lacks. */
static void note_loss(void)
{
    if (log_file_lost++ == 0 && file.was_opened)
        link_from_indexes(LOST_SUFFIX);
    if (!file.lost_field || !file.mark || fcntl(file.descriptor, F_SETFL, 0) != 0)
        return;
    const struct label number = label_of("%" PRIu64, log_file_lost);
    quiet_write(file.descriptor, number.chars, strnlen(number.chars, LOST_FIELD_WIDTH),
                file.lost_field);
    fcntl(file.descriptor, F_SETFL, O_APPEND);
}

void log_file_write(const struct text *record, size_t lost_field)
{
    log_file_records++;
    if (!check_descriptor()) {
        note_loss();
    } else if (!append_line(record)) {
        warn_once(file.path, strerror(errno));
        note_loss();
    } else if (lost_field) {
        file.lost_field = (off_t)lost_field;
    }
}

void log_file_after_fork(void)
{
    if (descriptor_is_ours())
        close(file.descriptor);
    file.descriptor = -1;
    file.was_opened = file.in_mid_line = file.warned = false;
    file.length = file.lost_field = 0;
    log_file_records = log_file_lost = 0;
}
