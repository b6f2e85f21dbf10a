#include "base/output.h"

#include "base/memory.h"
#include "common/base/escape.h"
#include "common/contract/log_path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void put_visible(struct text *text, const char *format, ...)
{
    SCRATCH_TEXT(raw);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&raw, format, arguments);
    va_end(arguments);
    const bool ends_line = format[strlen(format) - 1] == '\n';
    text_cut(&raw, raw.length - ends_line);
    escape_visible(text, raw.data);
    text_puts(text, ends_line ? "\n" : "");
}

void complain(const char *format, ...)
{
    SCRATCH_TEXT(raw);
    SCRATCH_TEXT(line);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&raw, format, arguments);
    va_end(arguments);
    put_visible(&line, "zealign: %s\n", raw.data);
    (void)fputs(line.data, stderr);
}

static bool write_and_close(const struct text *text, FILE *stream)
{
    if (!stream)
        return false;
    const bool is_written = fwrite(text->data, 1, text->length, stream) == text->length;
    return (stream == stdout ? fflush(stream) : fclose(stream)) == 0 && is_written;
}

/* `old` is the status of the file that is there, or NULL. */
static bool replace_file(const struct text *text, const char *path, const struct stat *old)
{
    AUTO_FREE char *target = old ? realpath(path, NULL) : must_copy(path);
    if (!target || (old && access(target, W_OK) != 0))
        return false;
    AUTO_FREE char *draft =
        must_format("%.*s.zealign-XXXXXX", (int)(path_base(target) - target), target);
    const int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return false;
    const mode_t mask = umask(0);
    umask(mask);
    /* The new file is no more open than the old, even where it cannot have the same group. */
    const bool has_other_group = old && fchown(file, old->st_uid, old->st_gid) != 0 &&
                                 fchown(file, (uid_t)-1, old->st_gid) != 0;
    fchmod(file, old ? old->st_mode & (has_other_group ? 0707 : 0777) : 0666 & ~mask);
    if (write_and_close(text, fdopen(file, "w")) && rename(draft, target) == 0)
        return true;
    const int error = errno;
    unlink(draft);
    errno = error;
    return false;
}

static bool write_to(const struct text *text, const char *path)
{
    struct stat old;
    if (lstat(path, &old) != 0)
        return replace_file(text, path, NULL);
    /* A stream, a device or a link that leads nowhere yet is not ours to replace, and an empty file
     * has nothing to lose. */
    const bool is_in_place = stat(path, &old) != 0 || !S_ISREG(old.st_mode) || !old.st_size ||
                             log_path_descriptor(path) >= 0;
    return is_in_place ? write_and_close(text, fopen(path, "ae")) : replace_file(text, path, &old);
}

void write_output(struct text *text, const char *path)
{
    if (!(path ? write_to(text, path) : write_and_close(text, stdout)))
        give_up("cannot write %s: %s", path ? path : "to standard output", strerror(errno));
    free(text->data);
}
