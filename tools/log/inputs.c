#include "log/inputs.h"

#include "base/map.h"
#include "base/memory.h"
#include "common/contract/log_path.h"
#include "log/reader.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define IDENTITY_KEY(status)                                                                       \
    ((struct key){(uint64_t[]){(status)->st_dev, (status)->st_ino}, 2 * sizeof(uint64_t)})

static char *failure_of(const char *path)
{
    return must_format("%s: %s", path, strerror(errno));
}

void inputs_note_unread(struct inputs *inputs, char *fault)
{
    struct log_counts *counts = &inputs->sink->counts;
    if (fault && counts->unread_logs++ == 0)
        counts->first_unread = fault;
    else
        free(fault);
}

/* A directory may hold other files beside the logs; those that are `optional` are passed over,
 * unless they may be logs that have been packed. */
static char *read_stream(struct inputs *inputs, FILE *stream, const char *name, bool optional)
{
    struct stat status;
    if (fstat(fileno(stream), &status) != 0)
        return failure_of(name);
    if (map_find(&inputs->already_read, IDENTITY_KEY(&status)))
        return NULL;

    const struct reading reading = read_log(inputs->sink, stream, name);
    const char *base = path_base(name);
    if (reading.records) {
        map_add_key(&inputs->already_read, IDENTITY_KEY(&status));
    } else if (optional &&
               !(reading.is_compressed &&
                 (strstr(base, ".json") || strstr(base, "zealign") || strstr(base, "log")))) {
        inputs->sink->counts.ignored_files++;
        free(reading.error);
        return NULL;
    } else if (!reading.error && reading.other_lines) {
        return must_format("%s:1: this is not a zealign log: it has no record in it. "
                           "Logs are written where ZEALIGN_LOG or `run --log` says",
                           name);
    } else {
        inputs->sink->counts.empty_logs += !reading.error;
    }
    return reading.error;
}

static char *read_file(struct inputs *inputs, const char *path, bool optional)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return failure_of(path);
    char *fault = read_stream(inputs, stream, path, optional);
    (void)fclose(stream);
    return fault;
}

static char *read_directory(struct inputs *inputs, const char *directory,
                            const struct stat *status);

static char *read_entry(struct inputs *inputs, const char *path)
{
    const char *extension = strrchr(path_base(path), '.');
    const bool is_named_log = extension && strcmp(extension, LOG_SUFFIX) == 0;
    struct stat status;
    if (stat(path, &status) != 0)
        return is_named_log || (errno != ENOENT && errno != ELOOP) ? failure_of(path) : NULL;
    if (S_ISDIR(status.st_mode))
        return read_directory(inputs, path, &status);
    return S_ISREG(status.st_mode) ? read_file(inputs, path, !is_named_log) : NULL;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static char *read_directory(struct inputs *inputs, const char *directory, const struct stat *status)
{
    /* Links can form a loop. */
    const bool is_new = map_add_key(&inputs->already_read, IDENTITY_KEY(status));
    AUTO_FREE struct dirent **entries = NULL;
    const int count = is_new ? scandir(directory, &entries, is_visible, versionsort) : 0;
    if (count < 0)
        return failure_of(directory);
    for (int i = 0; i < count; i++) {
        AUTO_FREE char *path =
            must_format("%s%s%s", directory, *path_base(directory) ? "/" : "", entries[i]->d_name);
        inputs_note_unread(inputs, read_entry(inputs, path));
        free(entries[i]);
    }
    return NULL;
}

char *inputs_read(struct inputs *inputs, const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0)
        return read_stream(inputs, stdin, "standard input", false);
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return read_directory(inputs, path, &status);
    return read_file(inputs, path, false);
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
