#include "report/inputs.h"

#include "contract/fields.h"
#include "report/reader.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

static bool progress_is_shown;

static void show_progress(const struct report *report)
{
    static uint64_t due_ms;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const uint64_t now_ms = (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
    if (due_ms && now_ms >= due_ms) {
        (void)fprintf(stderr, "\rzealign: reading log %" PRIu64 ", %" PRIu64 " records so far",
                      report->logs + 1, report->records);
        progress_is_shown = true;
    }
    if (now_ms >= due_ms)
        due_ms = now_ms + 250;
}

static uint64_t identity_of(const struct stat *status)
{
    return hash_bytes(status->st_dev, &status->st_ino, sizeof status->st_ino);
}

static bool fail(struct inputs *inputs, const char *path, const char *reason)
{
    inputs->error = must_format("%s: %s", path, reason);
    return false;
}

/* A directory may hold other files beside the logs; those that are `optional` are passed over. */
static bool read_stream(struct inputs *inputs, FILE *stream, const char *name, bool optional)
{
    struct stat status;
    if (fstat(fileno(stream), &status) != 0)
        return fail(inputs, name, strerror(errno));
    if (interval_at(&inputs->logs_read, identity_of(&status)))
        return true;

    const struct reading reading =
        read_log(inputs->report, stream, name, inputs->shows_progress ? show_progress : NULL);
    if (reading.records) {
        node_for(&inputs->logs_read, identity_of(&status), sizeof(struct interval), NULL);
    } else if (optional) {
        inputs->report->ignored_files++;
        free(reading.error);
        return true;
    } else if (!reading.error && reading.other_lines) {
        inputs->error = must_format("%s:1: this is not a zealign log: it has no record in it. "
                                    "Logs are written where ZEALIGN_LOG or `run --log` says",
                                    name);
        return false;
    } else {
        inputs->report->empty_logs++;
    }
    inputs->error = reading.error;
    return !reading.error;
}

static bool read_file(struct inputs *inputs, const char *path, bool optional)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return fail(inputs, path, strerror(errno));
    const bool is_read = read_stream(inputs, stream, path, optional);
    (void)fclose(stream);
    return is_read;
}

static bool read_directory(struct inputs *inputs, const char *directory);

static bool read_entry(struct inputs *inputs, const char *path)
{
    const char *extension = strrchr(path_base(path), '.');
    const bool is_named_log = extension && strcmp(extension, LOG_SUFFIX) == 0;
    struct stat status;
    /* Links to directories are not followed, since they can form a loop. */
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return read_directory(inputs, path);
    if (stat(path, &status) != 0)
        return !is_named_log || fail(inputs, path, strerror(errno));
    return !S_ISREG(status.st_mode) || read_file(inputs, path, !is_named_log);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static bool read_directory(struct inputs *inputs, const char *directory)
{
    struct dirent **entries;
    const int count = scandir(directory, &entries, is_visible, versionsort);
    if (count < 0)
        return fail(inputs, directory, strerror(errno));
    for (int i = 0; i < count; i++) {
        char *path =
            must_format("%s%s%s", directory, *path_base(directory) ? "/" : "", entries[i]->d_name);
        if (!inputs->error)
            read_entry(inputs, path);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return !inputs->error;
}

bool inputs_read(struct inputs *inputs, const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0)
        return read_stream(inputs, stdin, "standard input", false);
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return read_directory(inputs, path);
    return read_file(inputs, path, false);
}

bool inputs_include(const struct inputs *inputs, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && interval_at(&inputs->logs_read, identity_of(&status));
}

char *inputs_close(struct inputs *inputs)
{
    if (progress_is_shown)
        (void)fputs("\r\033[K", stderr);
    interval_clear(&inputs->logs_read, free);
    return inputs->error;
}
