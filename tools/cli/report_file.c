#include "cli/report_file.h"

#include "analysis/report.h"
#include "analysis/suppressions.h"
#include "base/memory.h"
#include "base/output.h"
#include "common/contract/log_path.h"
#include "format/format_suppressions.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A report on 100,000 processes has a third of this. */
#define LARGEST_REPORT ((off_t)256 << 20)

static _Noreturn void refuse(const char *path)
{
    give_up("%s exists, and is not a report of zealign's; name another file, or remove it", path);
}

/* Appends what the file holds; nothing if it is missing, or no file of its own. */
static void read_old(const char *path, struct text *old)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || log_path_descriptor(path) >= 0)
        return;
    if (status.st_size > LARGEST_REPORT)
        refuse(path);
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

static bool starts_with_any(const char *line, const char *const *heads, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (starts_with(line, heads[i]))
            return true;
    return false;
}

/* How the lines of a text report begin, unless they are empty or indented. */
static bool is_text_line(const char *line)
{
    static const char *const heads[] = {"error [",
                                        "warning [",
                                        "note [",
                                        "suppressed ",
                                        "In pid ",
                                        "In rank ",
                                        "The last ",
                                        "Mirrored: ",
                                        "and ",
                                        "Peak ",
                                        "Merged: ",
                                        "Held at the end: ",
                                        "Added by the fix: ",
                                        "Not counted: ",
                                        "Still needs the fix: ",
                                        "May need the fix: ",
                                        "Does not need the fix: ",
                                        "Not seen to end: ",
                                        "The fix can be ",
                                        "Driver: ",
                                        "Loader: ",
                                        "SYCL runtime: ",
                                        "Skipped",
                                        "call  ",
                                        "zeVirtualMem",
                                        "zePhysicalMem",
                                        "zeMem",
                                        "Unused suppression",
                                        "Doubtful kernel: ",
                                        "Waived kernel: ",
                                        "Note: ",
                                        "Incomplete: "};
    return starts_with_any(line, heads, COUNT_OF(heads));
}

static bool is_annotation(const char *line)
{
    return starts_with(line, "::") && strstr(line, "title=zealign ");
}

/* The text and github formats have no mark at their start, and a job's saved output can end with
 * one. So every line has to be such as they write. */
static bool is_plain_report(char *rest)
{
    static const char *const after_verdict[] = {"That is not a pass", "- ",
                                                "Needs the fix: ", "  "};
    bool has_verdict = false;
    for (const char *line, *first = rest; rest && *rest && (line = strsep(&rest, "\n"));) {
        const bool goes_on = line != first && (!*line || starts_with(line, "  "));
        if (has_verdict ? !starts_with_any(line, after_verdict, COUNT_OF(after_verdict))
                        : !(has_verdict = is_verdict(line)) && !goes_on && !is_text_line(line) &&
                              !is_annotation(line))
            return false;
    }
    return has_verdict;
}

static bool has_once(const struct text *text, const char *part)
{
    const char *first = strstr(text->data, part);
    return first && !strstr(first + 1, part);
}

static bool has_foreign_case(const struct text *junit)
{
    for (const char *at = junit->data; (at = strstr(at, "<testcase ")); at++)
        if (!starts_with(at, "<testcase classname=\"zealign\""))
            return true;
    return false;
}

/* Takes `old` apart. */
static bool is_report(struct text *old)
{
    if (strlen(old->data) != old->length)
        return false;
    if (starts_with(old->data, "{\"verdict\":"))
        return ends_with(old, "}\n") && has_once(old, "\n");
    if (starts_with(old->data, "<?xml"))
        return strstr(old->data, "<testsuite name=\"zealign\"") && has_once(old, "<testsuite ") &&
               ends_with(old, "</testsuites>\n") && !has_foreign_case(old);
    if (starts_with(old->data, "<!DOCTYPE"))
        return has_once(old, "<title>zealign report") && ends_with(old, "</html>\n");
    return is_plain_report(old->data);
}

void report_file_replace(const char *path, struct text *report)
{
    SCRATCH_TEXT(old);
    read_old(path, &old);
    if (old.length && !is_report(&old))
        refuse(path);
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
