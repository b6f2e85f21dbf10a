#include "cli/environment.h"

#include "base/memory.h"
#include "base/output.h"
#include "cli/installation.h"
#include "cli/scratch.h"
#include "common/contract/fields.h"
#include "common/contract/log_path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct setting_values chosen;
static struct text other_preloads;

void environment_set(enum setting_id id, const char *value)
{
    struct text kept = text_over(chosen.of[id], sizeof chosen.of[id]);
    text_puts(&kept, value);
    if (kept.truncated)
        give_up("the value for %s is too long", settings[id].name);
}

static void put_literally(struct text *pattern, const char *path)
{
    for (; *path; path++)
        text_printf(pattern, "%s%c", *path == '%' ? "%" : "", *path);
}

/* Absolute, so that children which change directory log to the same place. */
static void set_log(const char *path, bool is_directory)
{
    SCRATCH_TEXT(pattern);
    AUTO_FREE char *here = path[0] == '/' ? NULL : getcwd(NULL, 0);
    if (here) {
        put_literally(&pattern, here);
        text_putc(&pattern, '/');
    }
    if (is_directory)
        put_literally(&pattern, path);
    text_puts(&pattern, is_directory ? "/" : path);
    environment_set(SETTING_LOG, pattern.data);
}

/* Found out before a long run, not after it. */
static void make_writable_directory(const char *wanted, bool is_private)
{
    AUTO_FREE char *path = must_format("%s/", wanted);
    const int error = log_path_make_directories(path, is_private);
    if (access(path, W_OK | X_OK) != 0)
        give_up("cannot write logs to %s: %s", wanted, strerror(error ? error : errno));
}

void environment_log_to(const char *directory)
{
    make_writable_directory(directory, settings_is_on(&chosen, SETTING_PRIVATE));
    set_log(directory, true);
}

/* A copy that is preloaded already, as by an outer `zealign run`, gives up its place and passes on
 * its settings: the library reads only the settings file beside its first copy. */
void environment_load(void)
{
    SCRATCH_TEXT(warnings);
    AUTO_FREE char *library = installation_library(LIBRARY_FILE);
    const char *given = getenv("LD_PRELOAD");
    AUTO_FREE char *preloads = must_copy(given ? given : "");
    const char *first_copy = NULL;
    other_preloads = text_growing();
    for (char *rest = preloads, *entry; (entry = strsep(&rest, ": "));) {
        if (strcmp(path_base(entry), LIBRARY_FILE) == 0)
            first_copy = first_copy ? first_copy : entry;
        else if (*entry)
            text_printf(&other_preloads, "%s:", entry);
    }
    settings_load(&chosen, library, &warnings);
    if (first_copy && strchr(first_copy, '/') && strcmp(first_copy, library) != 0)
        settings_load(&chosen, first_copy, &warnings);
    (void)fputs(warnings.data, stderr);
    if (settings_name_an_audit(&chosen))
        environment_set(SETTING_LOG, "");
    if (chosen.of[SETTING_LOG][0])
        set_log(chosen.of[SETTING_LOG], false);
}

static void link_simulator(void)
{
    AUTO_FREE char *simulator = installation_library(SIMULATOR_FILE);
    AUTO_FREE char *link = scratch_link(simulator, SIMULATOR_FILE);
    environment_set(SETTING_SIM_DRIVER, link);
    setenv(ALT_DRIVERS_VARIABLE, link, 1);
}

/* Last, since a sanitizer's runtime wants to be first. For a program with default options of its
 * own, the library cannot tell ASan that it may follow us; the user's options still win. */
static void preload_library(void)
{
    static const char any_order[] = "verify_asan_link_order=0";
    AUTO_FREE char *library = installation_library(LIBRARY_FILE);
    AUTO_FREE char *link = scratch_link(library, LIBRARY_FILE);
    AUTO_FREE char *preloads = must_format("%s%s", other_preloads.data, link);
    setenv("LD_PRELOAD", preloads, 1);
    const char *given = getenv("ASAN_OPTIONS");
    AUTO_FREE char *options =
        must_format("%s%s%s", any_order, given && *given ? ":" : "", given ? given : "");
    if (!given || !starts_with(given, any_order))
        setenv("ASAN_OPTIONS", options, 1);
}

char *environment_apply(bool simulates)
{
    char *index = must_format("%s/index", scratch_create());
    make_writable_directory(index, false);
    if (geteuid() == 0) /* its workers may become other users */
        chmod(index, 01733);
    AUTO_FREE char *alarm_path = must_format("%s/" INDEX_ALARM, index);
    const int alarm_file = open(alarm_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (alarm_file < 0 || fchmod(alarm_file, 0666) != 0 ||
        futimens(alarm_file, (struct timespec[2]){{0}}) != 0)
        give_up("cannot make %s: %s; set TMPDIR", alarm_path, strerror(errno));
    close(alarm_file);
    const char *outer = chosen.of[SETTING_INDEX];
    AUTO_FREE char *indexes = must_format("%s%s%s", index, *outer ? ":" : "", outer);
    environment_set(SETTING_INDEX, indexes);
    if (!chosen.of[SETTING_LOG][0])
        set_log(index, true);
    if (simulates)
        link_simulator();

    scratch_write_settings();
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        if (chosen.of[id][0])
            setenv(settings[id].name, chosen.of[id], 1);
    preload_library();
    return index;
}
