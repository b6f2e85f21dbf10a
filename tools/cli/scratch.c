#include "cli/scratch.h"

#include "base/memory.h"
#include "base/output.h"
#include "cli/child.h"
#include "cli/environment.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char *directory;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    (void)remove(path);
    return 0;
}

void scratch_remove(void)
{
    if (directory)
        nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(directory);
    directory = NULL;
}

void scratch_stop_on(int signal, const char *message)
{
    if (!signal)
        return;
    complain("%s", message);
    scratch_remove();
    child_imitate(W_EXITCODE(0, signal));
}

const char *scratch_create(void)
{
    /* LD_PRELOAD and the loader's list of drivers have no way to quote these. */
    const char *wanted = getenv("TMPDIR");
    const bool is_usable = wanted && wanted[0] == '/' && !strpbrk(wanted, " \t\n:,$%");
    const char *const parents[] = {is_usable ? wanted : "/tmp", "/tmp", "/var/tmp", "/dev/shm"};
    int error = 0;
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        directory = must_format("%s/zealign-XXXXXX", parents[i]);
        if (mkdtemp(directory)) {
            /* A child that changes its user must still be able to load the library. */
            chmod(directory, 0711);
            (void)atexit(scratch_remove);
            return directory;
        }
        error = error ? error : errno;
        free(directory);
    }
    give_up("cannot make a scratch directory in %s: %s; set TMPDIR", parents[0], strerror(error));
}

char *scratch_link(const char *target, const char *name)
{
    char *link = must_format("%s/%s", directory, name);
    if (symlink(target, link) != 0)
        give_up("cannot make %s: %s", link, strerror(errno));
    return link;
}

FILE *scratch_open(const char *name)
{
    char *path = must_format("%s/%s", directory, name);
    FILE *file = fopen(path, "a+e");
    if (!file)
        give_up("cannot make %s: %s", path, strerror(errno));
    unlink(path); /* it is for no other user to read */
    free(path);
    return file;
}

void scratch_write_settings(void)
{
    struct text content = text_growing();
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        if (strpbrk(chosen.of[id], "\r\n"))
            give_up("%s cannot hold a line break", settings[id].name);
        if (chosen.of[id][0])
            text_printf(&content, "%s=\"%s\"\n", settings[id].name, chosen.of[id]);
    }
    AUTO_FREE char *path = must_format("%s/" SETTINGS_FILE, directory);
    write_output(&content, path);
    if (geteuid() == 0) /* as for the directory, whatever the umask */
        chmod(path, 0644);
}
