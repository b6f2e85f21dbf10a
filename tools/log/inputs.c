#include "log/inputs.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/output.h"
#include "base/users.h"
#include "common/contract/log_path.h"
#include "log/reader.h"
#include "log/window.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#define IDENTITY_KEY(status)                                                                       \
    ((struct key){(uint64_t[]){(status)->st_dev, (status)->st_ino}, 2 * sizeof(uint64_t)})

/* How a file came to be read. */
struct found_at {
    bool is_listed;   /* in a directory, which may hold other files beside the logs */
    bool in_drop_box; /* where any user can leave files, so that only their owners are certain */
};

static char *failure_of(const char *path)
{
    return must_format("%s: %s", path, strerror(errno));
}

void inputs_note_unread(struct inputs *inputs, char *fault)
{
    if (fault)
        names_add(&inputs->sink->counts.unread, fault);
    free(fault);
}

static void remark(struct inputs *inputs, const char *path, const char *owner, const char *what)
{
    AUTO_FREE char *sentence = must_format("%s, owned by %s, %s", path, owner, what);
    names_add(&inputs->sink->counts.remarks, sentence);
}

static bool has_log_suffix(const char *path)
{
    const char *extension = strrchr(path_base(path), '.');
    return extension && strcmp(extension, LOG_SUFFIX) == 0;
}

static bool may_be_packed_log(const struct reading *reading, const char *path)
{
    const char *base = path_base(path);
    return reading->is_compressed &&
           (strstr(base, ".json") || strstr(base, "zealign") || strstr(base, "log"));
}

/* Returns what is wrong with a file that had no record in it, or NULL. */
static char *judge_recordless(struct inputs *inputs, const struct log_source *source,
                              struct reading reading, struct found_at found)
{
    const bool is_empty = !reading.error && !reading.other_lines;
    const bool must_be_log = !found.is_listed || may_be_packed_log(&reading, source->name) ||
                             (has_log_suffix(source->name) && (is_empty || !source->owner));
    if (!must_be_log) {
        inputs->sink->counts.ignored_files++;
        if (source->owner && has_log_suffix(source->name))
            remark(inputs, source->name, source->owner, "is not a zealign log, and is left out");
        free(reading.error);
        return NULL;
    }
    inputs->sink->counts.empty_logs += is_empty;
    if (is_empty && source->owner)
        remark(inputs, source->name, source->owner, "is empty");
    if (is_empty || reading.error)
        return reading.error;
    return must_format("%s:1: this is not a zealign log: it has no record in it. "
                       "Logs are written where ZEALIGN_LOG or `run --log` says",
                       source->name);
}

/* The library holds a lock on its log for as long as its process lives. */
bool inputs_is_live(int log)
{
    if (flock(log, LOCK_SH | LOCK_NB) != 0)
        return errno == EWOULDBLOCK;
    flock(log, LOCK_UN);
    return false;
}

/* A pipe cannot be read twice. */
static FILE *copy_of(FILE *stream)
{
    char bytes[BUFSIZ];
    FILE *copy = tmpfile();
    for (size_t length; copy && (length = fread(bytes, 1, sizeof bytes, stream));)
        (void)fwrite(bytes, 1, length, copy);
    if (!copy || ferror(stream) || ferror(copy) || fseek(copy, 0, SEEK_SET) != 0)
        give_up("--since needs a temporary copy of what is piped in: %s", strerror(errno));
    return copy;
}

/* In an audit a file's date says when its process last wrote, whatever its owner has put in the
 * records. Elsewhere the date may be that of a copy, and only the records count. */
static bool was_last_written_before(const struct stat *status, uint64_t time_ns)
{
    return status->st_mtime < (time_t)(time_ns / 1000000000);
}

/* False for an audit's older file in which no process is overdue. That is left out, so that its
 * damage casts no doubt on the period. */
static bool read_since(struct inputs *inputs, FILE *stream, const struct stat *status,
                       struct log_source source, struct reading *reading)
{
    if (!inputs->since_ns || source.is_live ||
        (source.owner && !was_last_written_before(status, inputs->since_ns))) {
        *reading = read_log(inputs->sink, stream, &source);
        return true;
    }
    struct map recent = {0};
    FILE *rewindable = ftello(stream) < 0 ? copy_of(stream) : stream;
    const off_t start = ftello(rewindable);
    window_scan(rewindable, source.owner ? UINT64_MAX : inputs->since_ns, &recent);
    (void)fseeko(rewindable, start, SEEK_SET);
    source.recent = &recent;
    const bool counts = !source.owner || recent.count;
    if (counts)
        *reading = read_log(inputs->sink, rewindable, &source);
    map_clear(&recent, NULL);
    if (rewindable != stream)
        (void)fclose(rewindable);
    return counts;
}

static char *read_stream(struct inputs *inputs, FILE *stream, const char *name,
                         struct found_at found)
{
    struct stat status;
    if (fstat(fileno(stream), &status) != 0)
        return failure_of(name);
    if (map_find(&inputs->already_read, IDENTITY_KEY(&status)))
        return NULL;
    const struct label owner = found.in_drop_box ? user_name(status.st_uid) : (struct label){""};
    const struct log_source source = {name, found.in_drop_box ? owner.chars : NULL,
                                      .is_live =
                                          S_ISREG(status.st_mode) && inputs_is_live(fileno(stream)),
                                      .alive_ns = inputs->alive_ns};
    struct reading reading;
    if (!read_since(inputs, stream, &status, source, &reading)) {
        inputs->sink->counts.early_files++;
        map_add_key(&inputs->already_read, IDENTITY_KEY(&status));
        return NULL;
    }
    if (!reading.records)
        return judge_recordless(inputs, &source, reading, found);
    map_add_key(&inputs->already_read, IDENTITY_KEY(&status));
    if (source.owner && reading.damaged_records)
        remark(inputs, name, source.owner, "has damaged records");
    return reading.error;
}

static char *read_file(struct inputs *inputs, const char *path, struct found_at found)
{
    /* Another user's file may have become a link or a pipe since it was looked at. */
    const int file =
        open(path, O_RDONLY | O_CLOEXEC | (found.in_drop_box ? O_NOFOLLOW | O_NONBLOCK : 0));
    if (file < 0)
        return failure_of(path);
    FILE *stream = must_have(fdopen(file, "r"));
    char *fault = read_stream(inputs, stream, path, found);
    (void)fclose(stream);
    return fault;
}

static char *read_directory(struct inputs *inputs, const char *directory, const struct stat *status,
                            bool in_drop_box);

/* It follows no link, which would lead anywhere that the reader may read. */
static char *read_dropped(struct inputs *inputs, const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return errno == ENOENT ? NULL : failure_of(path);
    const struct label owner = user_name(status.st_uid);
    if (S_ISLNK(status.st_mode))
        remark(inputs, path, owner.chars, "is a link, and is not followed");
    AUTO_FREE char *fault = S_ISDIR(status.st_mode) ? read_directory(inputs, path, &status, true)
                            : S_ISREG(status.st_mode)
                                ? read_file(inputs, path, (struct found_at){true, true})
                                : NULL;
    return fault ? must_format("%s (owned by %s)", fault, owner.chars) : NULL;
}

static char *read_listed(struct inputs *inputs, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return has_log_suffix(path) || (errno != ENOENT && errno != ELOOP) ? failure_of(path)
                                                                           : NULL;
    if (S_ISDIR(status.st_mode))
        return read_directory(inputs, path, &status, false);
    return S_ISREG(status.st_mode) ? read_file(inputs, path, (struct found_at){.is_listed = true})
                                   : NULL;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static bool is_drop_box(const struct stat *status)
{
    return (status->st_mode & S_IWOTH) && (status->st_mode & S_ISVTX);
}

static char *read_directory(struct inputs *inputs, const char *directory, const struct stat *status,
                            bool in_drop_box)
{
    if (!map_add_key(&inputs->already_read, IDENTITY_KEY(status))) /* links can form a loop */
        return NULL;
    inputs->read_a_drop_box |= is_drop_box(status);
    const bool shuts_out_its_group = is_drop_box(status) && !(status->st_mode & S_IWGRP);
    if (shuts_out_its_group && !in_drop_box)
        inputs_note_unread(
            inputs,
            must_format("%s: the members of its group cannot add their logs; run chmod g+w on it",
                        directory));
    AUTO_FREE struct dirent **entries = NULL;
    const int count = scandir(directory, &entries, is_visible, versionsort);
    if (count < 0)
        return failure_of(directory);
    for (int i = 0; i < count; i++) {
        AUTO_FREE char *path =
            must_format("%s%s%s", directory, *path_base(directory) ? "/" : "", entries[i]->d_name);
        inputs_note_unread(
            inputs,
            (in_drop_box || is_drop_box(status) ? read_dropped : read_listed)(inputs, path));
        free(entries[i]);
    }
    return NULL;
}

/* As when a shell has expanded AUDIT/... for us. /tmp, which anyone can list, holds what people
 * have put there themselves. */
static bool lies_in_closed_drop_box(const char *path)
{
    struct stat above;
    AUTO_FREE char *folder = must_format("%.*s.", (int)(path_base(path) - path), path);
    return *path_base(path) && *path_base(path) != '.' && stat(folder, &above) == 0 &&
           is_drop_box(&above) && !(above.st_mode & S_IROTH);
}

char *inputs_read(struct inputs *inputs, const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0)
        return read_stream(inputs, stdin, "standard input", (struct found_at){0});
    if (lstat(path, &status) == 0 && lies_in_closed_drop_box(path)) {
        inputs_note_unread(inputs, read_dropped(inputs, path));
        return NULL;
    }
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return read_directory(inputs, path, &status, false);
    return read_file(inputs, path, (struct found_at){0});
}

bool inputs_include(const struct inputs *inputs, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           map_find(&inputs->already_read, IDENTITY_KEY(&status));
}

void inputs_close(struct inputs *inputs)
{
    if (inputs->sink->has_shown_progress)
        (void)fputs("\r\033[K", stderr);
    map_clear(&inputs->already_read, NULL);
}
