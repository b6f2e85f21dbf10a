#include "cli/report_file.h"

#include "analysis/report.h"
#include "analysis/suppressions.h"
#include "base/memory.h"
#include "base/output.h"
#include "common/contract/log_path.h"
#include "format/format_suppressions.h"
#include "format/phrases.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Appends what the file holds; nothing if it is missing, or no file of its own. */
static void read_old(const char *path, struct text *old)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || log_path_descriptor(path) >= 0)
        return;
    char bytes[BUFSIZ];
    FILE *stream = fopen(path, "re");
    for (size_t length; stream && (length = fread(bytes, 1, sizeof bytes, stream));)
        text_put(old, bytes, length);
    if (!stream || ferror(stream))
        give_up("cannot read %s, to see whether it may be written over: %s", path, strerror(errno));
    (void)fclose(stream);
}

static bool ends_with(const struct text *text, const char *ending)
{
    return text->length >= strlen(ending) &&
           strcmp(text->data + text->length - strlen(ending), ending) == 0;
}

static bool is_verdict(const char *line)
{
    static const char *const forms[] = {"zealign: *; * call* in * process*", "zealign: *no call*"};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (fnmatch(forms[i], line, 0) == 0)
            return true;
    return false;
}

/* The text and github formats end with the verdict. So may the saved output of `zealign run`, which
 * names the driver there as the github format does. */
static bool is_plain_report(const struct text *old)
{
    const char *before_last = memrchr(old->data, '\n', old->length - 1);
    const char *last = before_last ? before_last + 1 : old->data;
    const bool is_saved_run =
        before_last && strstr(last, "; driver ") && !starts_with(old->data, "::");
    const bool ends_with_verdict = is_verdict(last) || ends_with(old, why_no_calls);
    return ends_with_verdict && !is_saved_run && !strstr(old->data, "\"time_ns\"");
}

static bool is_report(const struct text *old)
{
    const bool is_json = starts_with(old->data, "{\"verdict\":") && ends_with(old, "}\n");
    const bool is_junit =
        starts_with(old->data, "<?xml") && strstr(old->data, "<testsuite name=\"zealign\"");
    const bool is_html =
        starts_with(old->data, "<!DOCTYPE") && strstr(old->data, "<title>zealign report");
    return is_json || is_junit || is_html || is_plain_report(old);
}

void report_file_replace(const char *path, struct text *report)
{
    SCRATCH_TEXT(old);
    read_old(path, &old);
    if (old.length && !is_report(&old))
        give_up("%s exists, and is not a report of zealign's; name another file, or remove it",
                path);
    write_output(report, path);
}

void report_file_add_to_baseline(const char *path, const struct report *report)
{
    struct text content = text_growing();
    read_old(path, &content);
    if (!content.length) {
        format_suppressions(&content, report);
        write_output(&content, path);
        return;
    }
    static struct suppressions known;
    SCRATCH_TEXT(added);
    suppressions_read(&known, path);
    format_new_suppressions(&added, report, &known);
    if (!added.length) {
        free(content.data);
        return;
    }
    if (strlen(content.data) != content.length)
        give_up("%s is not UTF-8, so nothing can be added to it; save it as UTF-8", path);
    const char *line_end = strstr(content.data, "\r\n") ? "\r\n" : "\n";
    if (!ends_with(&content, "\n"))
        text_puts(&content, line_end);
    for (char *rest = added.data, *line; (line = strtok_r(rest, "\n", &rest));)
        text_printf(&content, "%s%s", line, line_end);
    write_output(&content, path);
}

void report_file_refuse_input(const char *path, const char *input)
{
    struct stat written;
    struct stat read;
    if (stat(path, &written) != 0 || stat(input, &read) != 0 || !S_ISREG(read.st_mode))
        return;
    if (written.st_dev == read.st_dev && written.st_ino == read.st_ino)
        give_up("%s is also an input; write the report elsewhere", path);
}
