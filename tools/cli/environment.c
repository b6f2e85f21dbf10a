#include "cli/environment.h"

#include "base/memory.h"
#include "base/output.h"
#include "cli/installation.h"
#include "cli/lasting_path.h"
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

/* A cluster spares its jobs the cost of watching ordinary memory, but whoever runs this command has
 * come to see it. So only a user's own variable counts. */
static void drop_watch_of_cluster(void)
{
    const char *name = settings[SETTING_WATCH].name;
    const char *set_by_module = getenv("ZEALIGN_MODULE_SET");
    if (!getenv(name) || (set_by_module && strstr(set_by_module, name)))
        environment_set(SETTING_WATCH, setting_choice_name(SETTING_WATCH, WATCHED_ALL));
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
    if (first_copy && strchr(first_copy, '/') && strcmp(first_copy, library) != 0) {
        text_cut(&warnings, 0); /* most would come twice */
        settings_load(&chosen, first_copy, &warnings);
    }
    if (chosen.of[SETTING_PRIVATE][0])
        environment_set(
            SETTING_PRIVATE,
            setting_choice_name(SETTING_PRIVATE, settings_choose_private(&chosen, &warnings)));
    (void)fputs(warnings.data, stderr);
    drop_watch_of_cluster();
    settings_find_audit(&chosen);
    if (chosen.of[SETTING_LOG][0])
        set_log(chosen.of[SETTING_LOG], false);
}

/* Returns the path by which the command's processes are to load the file, to be freed. */
static char *path_for(const char *file, struct run_tag tag)
{
    AUTO_FREE char *installed = installation_library(file);
    AUTO_FREE char *lasting = lasting_path_to(installed);
    struct text path = text_growing();
    run_tag_put(&path, lasting, tag);
    return path.data;
}

/* Last, since a sanitizer's runtime wants to be first. For a program with default options of its
 * own, the library cannot tell ASan that it may follow us; the user's options still win. */
static void preload_library(struct run_tag tag)
{
    static const char any_order[] = "verify_asan_link_order=0";
    AUTO_FREE char *library = path_for(LIBRARY_FILE, tag);
    AUTO_FREE char *preloads = must_format("%s%s", other_preloads.data, library);
    setenv("LD_PRELOAD", preloads, 1);
    const char *given = getenv("ASAN_OPTIONS");
    AUTO_FREE char *options =
        must_format("%s%s%s", any_order, given && *given ? ":" : "", given ? given : "");
    if (!given || !starts_with(given, any_order))
        setenv("ASAN_OPTIONS", options, 1);
}

char *environment_apply(bool simulates)
{
    int mode = FIX_OFF;
    setting_parse(SETTING_FIX, chosen.of[SETTING_FIX], &mode);
    char *index = scratch_create();
    const struct run_tag tag = scratch_take_tag((enum fix_mode)mode);
    const char *outer = chosen.of[SETTING_INDEX];
    AUTO_FREE char *indexes = must_format("%s%s%s", index, *outer ? ":" : "", outer);
    environment_set(SETTING_INDEX, indexes);
    if (simulates) {
        AUTO_FREE char *simulator = path_for(SIMULATOR_FILE, tag);
        AUTO_FREE char *home = installation_library(SIMULATOR_FILE);
        home[path_base(home) - home - 1] = '\0';
        environment_set(SETTING_SIM_DRIVER, simulator);
        environment_set(SETTING_SIM_HOME, home);
        setenv(ALT_DRIVERS_VARIABLE, simulator, 1);
    }
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        if (chosen.of[id][0])
            setenv(settings[id].name, chosen.of[id], 1);
        else
            unsetenv(settings[id].name);
    }
    scratch_write_settings(&chosen);
    preload_library(tag);
    return index;
}
