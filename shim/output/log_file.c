/* Opens the log, checks its descriptor before each write, and owns up to what is lost. */
#include "output/log_file.h"
#include "common/base/json_out.h"
#include "common/contract/fields.h"
#include "common/contract/log_path.h"
#include "os/process.h"
#include "os/quiet_write.h"
#include "os/streams.h"
#include "output/console.h"
#include "output/indexes.h"
#include "output/log_name.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    NAME_ATTEMPTS = 100000,
    LOST_FIELD_WIDTH = 12,
    /* Out of the way of a host that counts on the lowest free number, or on dup2 to a low one. */
    HIGH_DESCRIPTOR = 700,
    /* O_NONBLOCK, or opening a FIFO without a reader would hang the host. */
    OPEN_FLAGS = O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK
};

COLD static void warn_once(struct log_file *file, const char *path, const char *reason)
{
    if (!file->warned)
        console_say("warning: cannot write the log %s: %s. The program goes on; lost records are "
                    "counted",
                    path, reason);
    file->warned = true;
}

/* This and the next run in fork's handler too, and so go past the host's wrappers. */
static bool is_the_log(const struct log_file *file, int descriptor)
{
    struct stat status;
    return syscall(SYS_fstat, descriptor, &status) == 0 && status.st_dev == file->identity.st_dev &&
           status.st_ino == file->identity.st_ino;
}

static bool descriptor_is_ours(const struct log_file *file)
{
    if (file->descriptor < 0)
        return false;
    return file->mark ? syscall(SYS_lseek, file->descriptor, 0L, SEEK_CUR) == file->mark
                      : is_the_log(file, file->descriptor);
}

/* A stream is shared, position and all: opened anew, a file would be written over by the host. */
static void adopt(struct log_file *file, int descriptor, bool is_stream)
{
    file->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
    if (file->descriptor < 0)
        file->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    file->mark = 0;
    if (is_stream)
        return;
    const int error = errno;
    close(descriptor);
    fcntl(file->descriptor, F_SETFL, O_APPEND);
    /* The lock lasts as long as the process, and so tells a reader that more may come. */
    if (S_ISREG(file->identity.st_mode))
        flock(file->descriptor, LOCK_EX | LOCK_NB);
    const off_t mark = ((off_t)0x7a << 32) + (off_t)(process_time_ns() & UINT32_MAX);
    if (S_ISREG(file->identity.st_mode) && lseek(file->descriptor, mark, SEEK_SET) == mark)
        file->mark = mark;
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

static int create(struct log_file *file, const char *wanted, bool generated)
{
    for (unsigned number = 0, attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        struct text path = text_over(file->path, sizeof file->path);
        number = attempt ? log_name_free_number(&path, wanted, number) : 0;
        log_name_number(&path, wanted, number);
        const mode_t mode = file->is_private ? log_path_private_mode(file->path, false) : 0666;
        /* O_EXCL follows no symbolic link, and never opens another process's log. */
        const int descriptor = generated || number
                                   ? open(file->path, OPEN_FLAGS | O_CREAT | O_EXCL, mode)
                                   : open_as_named(file->path, mode);
        struct stat status;
        /* Whatever the umask, and also for an empty file that was there before. */
        if (file->is_private && descriptor >= 0 && fstat(descriptor, &status) == 0 &&
            S_ISREG(status.st_mode))
            fchmod(descriptor, mode);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
    return -1;
}

static void link_from_indexes(struct log_file *file, const char *suffix)
{
    static char bytes[PATH_MAX];
    struct text link = text_over(bytes, sizeof bytes);
    for (const char *list = config_now()->index; indexes_next_live(&list, &link);) {
        const size_t length = link.length;
        text_printf(&link, "/%" PRIu64 "-%d%s", process_time_ns(), getpid(), suffix);
        if (symlink(file->path, link.data) != 0 && errno != ENOENT) {
            warn_once(file, link.data, strerror(errno));
            text_cut(&link, length);
            text_puts(&link, "/" INDEX_ALARM);
            utimensat(AT_FDCWD, link.data, NULL, 0);
        }
    }
}

/* Returns what went wrong, or NULL. Either way `file->path` names the log. */
static const char *open_at(struct log_file *file, const char *setting)
{
    static char bytes[PATH_MAX - 16];
    struct text wanted = text_over(bytes, sizeof bytes);
    struct text path = text_over(file->path, sizeof file->path);
    text_puts(&path, setting);
    int descriptor = log_path_descriptor(setting);
    const bool is_stream = descriptor >= 0;
    if (is_stream && !stream_is_usable(descriptor, &file->identity))
        return "the program has closed it, or put a file of its own there";
    if (!is_stream) {
        bool generated;
        const char *fault = log_name_expand(setting, &wanted, &generated);
        if (fault)
            return fault;
        const int error = log_path_make_directories(wanted.data, file->is_private);
        descriptor = create(file, wanted.data, generated);
        if (descriptor < 0 && errno == ENOENT && error)
            errno = error; /* why its folder is missing */
    }
    file->was_opened = descriptor >= 0 && fstat(descriptor, &file->identity) == 0;
    if (file->was_opened)
        adopt(file, descriptor, is_stream);
    return file->descriptor < 0 ? strerror(errno) : NULL;
}

static bool open_or_warn(struct log_file *file, const char *setting, bool is_private)
{
    file->is_private = is_private;
    const char *fault = open_at(file, setting);
    if (fault)
        warn_once(file, file->path, fault);
    return !fault;
}

static void open_own(struct log_file *file, const char *index)
{
    if (config_now()->log[0]) {
        const bool is_open = open_or_warn(file, config_now()->log, config_now()->is_private);
        /* Also to a log that could not be opened: the tool must not take that for "no calls". */
        link_from_indexes(file, "");
        if (is_open || !*index)
            return;
    }
    /* Even a worker that has changed its user can write there. */
    open_or_warn(file, index, true);
    link_from_indexes(file, "");
}

bool log_file_open(enum log_kind kind)
{
    struct log_file *file = &this_process.logs[kind];
    if (file->is_in_use)
        return false;
    const char *index = kind == LOG_OWN ? indexes_outermost(config_now()->index) : "";
    file->descriptor = -1;
    file->is_in_use = kind == LOG_OWN ? config_now()->log[0] || *index : config_now()->audit[0];
    if (file->is_in_use && kind == LOG_OWN)
        open_own(file, index);
    else if (file->is_in_use)
        open_or_warn(file, config_now()->audit, true);
    return file->is_in_use;
}

/* The old number may be the host's by now, so it is forgotten and never closed. */
COLD static bool reopen(struct log_file *file)
{
    file->descriptor = -1;
    if (!file->was_opened)
        return false;
    const int stream = log_path_descriptor(file->path);
    const int descriptor = stream >= 0 ? stream : open(file->path, OPEN_FLAGS);
    if (descriptor >= 0 && !is_the_log(file, descriptor)) {
        if (stream < 0)
            close(descriptor);
        warn_once(file, file->path, "another file has taken its name");
        return false;
    }
    if (descriptor >= 0)
        adopt(file, descriptor, stream >= 0);
    if (file->descriptor < 0)
        warn_once(file, file->path, strerror(errno));
    return file->descriptor >= 0;
}

static bool append(struct log_file *file, const char *bytes, size_t length)
{
    const size_t written = quiet_write(file->descriptor, file->mark != 0, bytes, length,
                                       file->mark ? file->length : AT_FILE_POSITION);
    file->length += (off_t)written;
    if (written)
        file->in_mid_line = bytes[written - 1] != '\n';
    return written == length;
}

static bool append_line(struct log_file *file, const struct text *record)
{
    return (!file->in_mid_line || append(file, "\n", 1)) &&
           append(file, record->data, record->length);
}

/* A log that cannot grow can still be written over, and so own up to what it lacks. */
COLD static void note_loss(struct log_file *file)
{
    if (file->lost++ == 0 && file->was_opened && file == &this_process.logs[LOG_OWN])
        link_from_indexes(file, LOST_SUFFIX);
    if (!file->lost_field || !file->mark || fcntl(file->descriptor, F_SETFL, 0) != 0)
        return;
    const struct label number = label_of("%" PRIu64, file->lost);
    quiet_write(file->descriptor, true, number.chars, strnlen(number.chars, LOST_FIELD_WIDTH),
                file->lost_field);
    fcntl(file->descriptor, F_SETFL, O_APPEND);
}

HOT NOINLINE void log_file_write(enum log_kind kind, struct text *record)
{
    struct log_file *file = &this_process.logs[kind];
    const size_t shared_length = record->length;
    const bool is_first = file->records++ == 0;
    json_number(record, KEY(record), file->records);
    (is_first ? json_number : json_optional_number)(record, KEY(lost), file->lost);
    /* The first record keeps room for the number of those that will be lost. */
    const off_t lost_field = (off_t)record->length - 1;
    if (is_first)
        text_printf(record, "%*s", LOST_FIELD_WIDTH - 1, "");
    text_put(record, "}\n", 2);
    if (!descriptor_is_ours(file) && !reopen(file)) {
        note_loss(file);
    } else if (!append_line(file, record)) {
        warn_once(file, file->path, strerror(errno));
        note_loss(file);
    } else if (is_first) {
        file->lost_field = lost_field;
    }
    text_cut(record, shared_length);
}

void log_file_write_to_all(struct text *record)
{
    for (enum log_kind kind = 0; kind < LOG_KIND_COUNT; kind++)
        if (this_process.logs[kind].is_in_use)
            log_file_write(kind, record);
}

void log_file_skip_record(void)
{
    for (struct log_file *file = this_process.logs; file < this_process.logs + LOG_KIND_COUNT;
         file++) {
        if (file->is_in_use && descriptor_is_ours(file)) {
            file->records++;
            note_loss(file);
        }
    }
}

uint64_t log_file_lost(void)
{
    return max_u64(this_process.logs[LOG_OWN].lost, this_process.logs[LOG_AUDIT].lost);
}

bool log_file_is_open(void)
{
    return this_process.logs[LOG_OWN].is_in_use || this_process.logs[LOG_AUDIT].is_in_use;
}

void log_file_after_fork(void)
{
    for (enum log_kind kind = 0; kind < LOG_KIND_COUNT; kind++) {
        const struct log_file *file = &this_process.logs[kind];
        if (file->is_in_use && descriptor_is_ours(file))
            syscall(SYS_close, file->descriptor);
    }
}
