#include "cli/run_summary.h"

#include "cli/cli.h"
#include "report/elf_file.h"
#include "report/formats.h"
#include "report/inputs.h"
#include "report/symbols.h"
#include "util/log_path.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void read_linked_log(struct inputs *inputs, const char *link)
{
    char log[PATH_MAX] = "";
    struct stat status;
    if (readlink(link, log, sizeof log - 1) < 0)
        return;
    if (stat(log, &status) == 0 && S_ISREG(status.st_mode) && !log_path_is_standard_stream(log))
        inputs_read(inputs, log);
    else
        inputs->error = must_format("calls were made, but their log %s cannot be read back", log);
}

static char *read_logs(struct report *report, const char *index)
{
    struct inputs inputs = {.report = report, .shows_progress = isatty(STDERR_FILENO)};
    struct dirent **entries = NULL;
    const int count = scandir(index, &entries, NULL, alphasort);
    if (count < 0)
        inputs.error = must_format("%s has been removed, and the list of logs with it", index);
    for (int i = 0; i < count; i++) {
        char *link = must_format("%s/%s", index, entries[i]->d_name);
        if (!inputs.error)
            read_linked_log(&inputs, link);
        free(link);
        free(entries[i]);
    }
    free(entries);
    return inputs_close(&inputs);
}

static char *find_program(const char *name)
{
    const char *search = getenv("PATH");
    while (!strchr(name, '/') && search && *search) {
        const size_t length = strcspn(search, ":");
        char *path = must_format("%.*s%s%s", (int)length, search, length ? "/" : "", name);
        if (access(path, X_OK) == 0)
            return path;
        free(path);
        search += length + (search[length] != '\0');
    }
    return must_copy(name);
}

/* Of the reasons for seeing no calls, those that can be seen to hold. */
static void name_blind_spots(const char *name)
{
    char *program = find_program(name);
    struct elf_facts facts;
    struct stat status;
    if (elf_file_read(program, &facts) && !facts.is_dynamic)
        complain("here, %s is statically linked, so LD_PRELOAD does not apply to it", program);
    if (stat(program, &status) == 0 && (status.st_mode & (S_ISUID | S_ISGID)))
        complain("here, %s is setuid or setgid, so LD_PRELOAD may not apply to it", program);
    free(program);

    const char *selector = getenv("ONEAPI_DEVICE_SELECTOR");
    if (deep_binding_is_on())
        complain("here, " DEEP_BIND_VARIABLE " is set");
    if (selector && *selector && !strstr(selector, "level_zero") && !strstr(selector, "*:"))
        complain("here, ONEAPI_DEVICE_SELECTOR=%s chooses another back end", selector);
}

enum status run_summarise(const char *index, const char *program, enum severity fail_on)
{
    struct report report = {.fail_on = fail_on};
    char *error = read_logs(&report, index);
    report_conclude(&report);
    symbols_resolve(&report);
    const enum status status = error ? STATUS_TROUBLE : report_status(&report);

    /* One write, so that the summaries of several ranks do not mix. */
    struct text summary = text_growing();
    if (!error || report_status(&report) == STATUS_FINDINGS)
        format_summary(&summary, &report);
    (void)fputs(summary.data, stderr);
    if (error)
        complain("no verdict: %s", error);
    if (status == STATUS_NO_CALLS)
        name_blind_spots(program);
    free(summary.data);
    free(error);
    report_free(&report);
    return status;
}
