#include "cli/run_summary.h"

#include "analysis/conclusion.h"
#include "analysis/ingest.h"
#include "analysis/outcome.h"
#include "analysis/report.h"
#include "analysis/runs.h"
#include "analysis/shown.h"
#include "analysis/suppressions.h"
#include "base/elf_file.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/status.h"
#include "cli/child.h"
#include "cli/level_zero.h"
#include "cli/neighbours.h"
#include "common/contract/log_path.h"
#include "common/contract/simulator_evidence.h"
#include "format/clue_lines.h"
#include "format/format_text.h"
#include "format/peaks.h"
#include "format/phrases.h"
#include "log/inputs.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns what is wrong, or NULL. */
static char *read_linked_log(struct inputs *inputs, const char *link)
{
    char log[PATH_MAX] = "";
    struct stat status;
    if (strcmp(path_base(link), INDEX_ALARM) == 0 && stat(link, &status) == 0 && status.st_mtime)
        return must_format("a process could not list its log in %.*s (a full disk?)",
                           (int)(path_base(link) - link), link);
    if (readlink(link, log, sizeof log - 1) < 0)
        return NULL;
    if (strstr(path_base(link), UNWATCHED_SUFFIX))
        return must_format("%s used the simulator without zealign's library, so its calls were not "
                           "seen. Keep LD_PRELOAD for it, or add to it in place of setting it",
                           log);
    if (strstr(path_base(link), LOST_SUFFIX))
        return must_format("records could not be written to %s", log);
    if (stat(log, &status) != 0 || !S_ISREG(status.st_mode) || log_path_descriptor(log) >= 0)
        return must_format("calls were made, but their log %s cannot be read back", log);
    const struct timespec alive = lstat(link, &status) == 0 ? status.st_mtim : (struct timespec){0};
    inputs->alive_ns = (uint64_t)alive.tv_sec * 1000000000 + (uint64_t)alive.tv_nsec;
    /* No process takes the name of a log that exists. */
    const bool is_new = map_add_key(&inputs->already_read, string_key(log));
    return is_new ? inputs_read(inputs, log)
                  : must_format("two processes wrote %s, so the first one's log was removed", log);
}

void run_read(struct report *report, const char *index, const struct suppressions *suppressions,
              enum shown shown)
{
    struct inputs inputs = {.sink = ingest_into(report)};
    AUTO_FREE struct dirent **entries = NULL;
    const int count = scandir(index, &entries, NULL, alphasort);
    if (count < 0)
        inputs_note_unread(&inputs,
                           must_format("%s has been removed, and the list of logs with it", index));
    for (int i = 0; i < count; i++) {
        AUTO_FREE char *link = must_format("%s/%s", index, entries[i]->d_name);
        if (!child_pending_stop())
            inputs_note_unread(&inputs, read_linked_log(&inputs, link));
        free(entries[i]);
    }
    inputs_close(&inputs);

    report_conclude(report, suppressions, shown);
}

void run_record_outcome(const struct report *report, struct names *gaps)
{
    for (size_t i = 0; i < report->process_count; i++) {
        const struct process_summary *process = &report->processes[i];
        const bool is_news = report->command_outcome.status || !process->has_end;
        if (is_news && !process->is_running && !process->command_outcome.is_known)
            outcome_append(process->log, process->pid, report->command_outcome,
                           process->has_end ? 0 : process->alive_ns);
    }
    const struct names *unread = &report->sink.counts.unread;
    for (size_t i = 0; i < unread->count; i++)
        names_add(gaps, unread->items[i]);
    runs_append(report, gaps);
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
    AUTO_FREE char *program = find_program(name);
    struct elf_file elf;
    struct stat status;
    if (elf_file_read(program, &elf) && !elf.is_dynamic)
        complain("here, %s is statically linked, so LD_PRELOAD does not apply to it", program);
    if (stat(program, &status) == 0 && (status.st_mode & (S_ISUID | S_ISGID)))
        complain("here, %s is setuid or setgid, so LD_PRELOAD may not apply to it", program);

    const char *selector = getenv("ONEAPI_DEVICE_SELECTOR");
    if (deep_binding_is_on())
        complain("here, " DEEP_BIND_VARIABLE " is set");
    if (selector && *selector && !strstr(selector, "level_zero") && !strstr(selector, "*:"))
        complain("here, ONEAPI_DEVICE_SELECTOR=%s chooses another back end", selector);
    const char *watch = getenv(settings[SETTING_WATCH].name);
    if (watch && strcasestr(watch, "virtual"))
        complain("here, ZEALIGN_WATCH=virtual hides ordinary allocations");
}

static void put_death(struct text *text, int number)
{
#define NAME(signal) [signal] = #signal " "
    static const char *const names[] = {NAME(SIGHUP),  NAME(SIGINT),  NAME(SIGQUIT), NAME(SIGILL),
                                        NAME(SIGTRAP), NAME(SIGABRT), NAME(SIGBUS),  NAME(SIGFPE),
                                        NAME(SIGKILL), NAME(SIGSEGV), NAME(SIGPIPE), NAME(SIGALRM),
                                        NAME(SIGTERM), NAME(SIGXCPU), NAME(SIGXFSZ)};
    const bool has_name = (size_t)number < COUNT_OF(names) && names[number];
    text_printf(text, "zealign: the command died of %s(signal %d, %s)\n",
                has_name ? names[number] : "a signal ", number, strsignal(number));
}

/* A finding about memory has named the holders already. */
static bool has_named_holders(const struct report *report)
{
    for (size_t i = 0; i < report->group_count; i++)
        if (report->groups[i]->finding.has_account ||
            report->groups[i]->finding.rule == RULE_OVER_BUDGET)
            return true;
    return false;
}

static void put_memory(struct text *summary, const struct report *report, bool has_failed)
{
    const size_t sites_on_failure = 3;
    SCRATCH_TEXT(lines);
    if (!clue_lines_come_first(report))
        clue_lines_put(&lines, report);
    const bool is_explained = lines.length || clue_lines_come_first(report) ||
                              report->standing[SEVERITY_ERROR] ||
                              report->standing[SEVERITY_WARNING] || report->suppressed_count;
    const bool has_seen_all =
        (report->calls || report->allocations) && report->verdict.kind != VERDICT_NOT_SHOWN;
    if (has_failed && has_seen_all && !is_explained)
        text_puts(&lines, "The command failed, but no call that zealign watches failed. It does "
                          "not watch copies, kernels, events or a program's own pools.\n");
    if (!has_failed && report->fail_on != SEVERITY_NOTE)
        peaks_put_notes(&lines, report);
    peaks_put(&lines, report, has_failed && !has_named_holders(report) ? sites_on_failure : 0);
    put_indented(summary, "  ", lines.data);
}

void run_summarise(const struct report *report, const char *program, int wait_status)
{
    /* One write, so that the summaries of several ranks do not mix. */
    SCRATCH_TEXT(summary);
    SCRATCH_TEXT(reasons);
    const bool saw_nothing = report->verdict.kind == VERDICT_NO_CALLS;
    AUTO_FREE char *loader_fault = saw_nothing ? level_zero_loader_fault(wait_status != 0) : NULL;
    const bool has_plainer_cause =
        saw_nothing && (WIFSIGNALED(wait_status) || (loader_fault && wait_status));
    if (loader_fault)
        put_visible(&summary, "zealign: %s\n", loader_fault);
    if (WIFSIGNALED(wait_status))
        put_death(&summary, WTERMSIG(wait_status));
    if (clue_lines_come_first(report)) {
        SCRATCH_TEXT(clues);
        clue_lines_put(&clues, report);
        put_indented(&summary, "zealign: ", clues.data);
    }
    format_summary(&summary, report);
    neighbours_put(&summary, report);
    put_memory(&summary, report, wait_status != 0);
    if (!has_plainer_cause)
        phrase_reasons(&reasons, report);
    put_indented(&summary, "  ", reasons.data);
    (void)fputs(summary.data, stderr);
    if (saw_nothing && !has_plainer_cause && program)
        name_blind_spots(program);
}

void complain_of_verdict(const struct report *report)
{
    SCRATCH_TEXT(lines);
    phrase_verdict(&lines, report);
    text_putc(&lines, '\n');
    phrase_caveats(&lines, report);
    phrase_reasons(&lines, report);
    (void)fprintf(stderr, "zealign: %s", lines.data);
}
