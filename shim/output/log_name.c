/* Expands the patterns in a log's name, and numbers a name that is taken. */
#include "output/log_name.h"
#include "common/contract/log_path.h"
#include "os/process.h"

#include <sys/stat.h>
#include <unistd.h>

/* Returns the text after the closing brace, or NULL if there is none. */
static const char *put_variable(struct text *path, const char *brace)
{
    const char *closing = *brace == '{' ? strchr(brace, '}') : NULL;
    if (!closing)
        return NULL;
    const char *value = getenv(LABEL("%.*s", (int)(closing - brace - 1), brace + 1));
    text_puts(path, value ? value : "");
    return closing + 1;
}

static const char *expand(const char *pattern, struct text *path, bool *generated)
{
    while (*pattern) {
        if (*pattern != '%' || pattern[1] == '%') {
            *generated &= *pattern != '/';
            text_putc(path, *pattern);
            pattern += *pattern == '%' ? 2 : 1;
            continue;
        }
        const char kind = pattern[1];
        *generated = true;
        if (kind == 'p')
            text_decimal(path, (uint64_t)getpid());
        else if (kind == 'h')
            text_puts(path, process_host().chars);
        else if (kind == 'r')
            text_decimal(path, process_rank() < 0 ? 0 : (uint64_t)process_rank());
        else if (kind != 'q')
            return "after % comes p, h, r, q{VAR} or another %";
        pattern = kind == 'q' ? put_variable(path, pattern + 2) : pattern + 2;
        if (!pattern)
            return "%q needs a name in braces, as in %q{SLURM_JOB_ID}";
    }
    return NULL;
}

static bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *log_name_expand(const char *setting, struct text *path, bool *generated)
{
    *generated = false;
    process_put_path(path, setting);
    if (!is_directory(path->data)) {
        text_cut(path, path->length - min_u64(path->length, strlen(setting)));
        const char *fault = expand(setting, path, generated);
        if (fault)
            return fault;
    }

    /* A plain name that does not exist yet is a file if it has an extension. */
    const bool is_file = *generated || strchr(path_base(setting), '.') ||
                         (*path_base(setting) && access(path->data, F_OK) == 0);
    if (!is_file || is_directory(path->data)) {
        if (path->data[path->length - 1] != '/')
            text_putc(path, '/');
        expand(process_rank() < 0 ? "zealign-%h-%p" LOG_SUFFIX : "zealign-%h-rank%r-%p" LOG_SUFFIX,
               path, generated);
    }
    return path->truncated ? "the name is too long" : NULL;
}

void log_name_number(struct text *numbered, const char *path, unsigned number)
{
    const char *dot = strrchr(path_base(path), '.');
    const size_t stem = dot ? (size_t)(dot - path) : strlen(path);
    text_put(numbered, path, stem);
    if (number)
        text_printf(numbered, ".%u", number);
    text_puts(numbered, path + stem);
}

static bool is_taken(struct text *scratch, const char *path, unsigned number)
{
    struct stat status;
    log_name_number(scratch, path, number);
    const bool exists = lstat(scratch->data, &status) == 0;
    text_cut(scratch, 0);
    return exists;
}

unsigned log_name_free_number(struct text *scratch, const char *path, unsigned taken)
{
    unsigned stride = 1;
    for (; stride < 1U << 30 && is_taken(scratch, path, taken + stride); stride *= 2)
        taken += stride;
    while (stride /= 2)
        taken += is_taken(scratch, path, taken + stride) ? stride : 0;
    return taken + 1;
}
