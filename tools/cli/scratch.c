#include "cli/scratch.h"

#include "base/memory.h"
#include "base/output.h"
#include "cli/child.h"
#include "common/contract/log_path.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char *directory;
static struct label settings_folder, settings_file;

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
    if (*settings_folder.chars) {
        unlink(settings_file.chars);
        rmdir(settings_folder.chars);
    }
    settings_folder = (struct label){""};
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

static void make_directory(void)
{
    /* A list of indexes has no way to quote these. */
    const char *wanted = getenv("TMPDIR");
    const bool is_usable = wanted && wanted[0] == '/' && !strpbrk(wanted, "\r\n:%");
    const char *const parents[] = {is_usable ? wanted : "/tmp", "/tmp", "/var/tmp", "/dev/shm"};
    int error = 0;
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        directory = must_format("%s/zealign-XXXXXX", parents[i]);
        if (mkdtemp(directory)) {
            (void)atexit(scratch_remove);
            return;
        }
        error = error ? error : errno;
        free(directory);
        directory = NULL;
    }
    give_up("cannot make a scratch directory in %s: %s; set TMPDIR", parents[0], strerror(error));
}

char *scratch_create(void)
{
    make_directory();
    char *index = must_format("%s/" INDEX_PREFIX "%u-XXXXXX", directory, geteuid());
    if (!mkdtemp(index))
        give_up("cannot make %s: %s; set TMPDIR", index, strerror(errno));
    /* Root's workers may become other users. They know the index's name, and nobody can list it. */
    if (geteuid() == 0) {
        chmod(directory, 0711);
        chmod(index, 01733);
    }
    AUTO_FREE char *alarm_path = must_format("%s/" INDEX_ALARM, index);
    const int alarm_file = open(alarm_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (alarm_file < 0 || fchmod(alarm_file, geteuid() == 0 ? 0622 : 0600) != 0 ||
        futimens(alarm_file, (struct timespec[2]){{0}}) != 0)
        give_up("cannot make %s: %s; set TMPDIR", alarm_path, strerror(errno));
    close(alarm_file);
    return index;
}

FILE *scratch_open(const char *name)
{
    AUTO_FREE char *path = must_format("%s/%s", directory, name);
    const int file = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        give_up("cannot make %s: %s", path, strerror(errno));
    return must_have(fdopen(file, "a+"));
}

static uint64_t secret_key(void)
{
    uint64_t key;
    if (getrandom(&key, sizeof key, 0) != sizeof key)
        give_up("cannot get a random number: %s", strerror(errno));
    return key >> (64 - RUN_KEY_BITS);
}

static bool make_settings_file(struct run_tag tag, size_t place)
{
    const struct label folder = run_tag_folder(tag, place);
    if (mkdir(folder.chars, 0700) != 0)
        return false;
    settings_folder = folder;
    settings_file = run_tag_file(tag, place);
    const int file = open(settings_file.chars, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        give_up("cannot make %s: %s", settings_file.chars, strerror(errno));
    if (tag.key) {
        fchmod(file, 0644);
        chmod(folder.chars, 0711);
    }
    close(file);
    return true;
}

struct run_tag scratch_take_tag(enum fix_mode mode)
{
    const unsigned most_attempts = 64;
    struct run_tag tag = {.fix = mode, .key = geteuid() == 0 ? secret_key() : 0};
    for (unsigned attempt = 0; attempt < most_attempts; attempt++) {
        /* The directory's name is random, and only a clash with another run matters. */
        tag.number = (unsigned)(hash_string(attempt, directory) % (1U << RUN_NUMBER_BITS));
        if (make_settings_file(tag, attempt * RUN_FILE_PLACES / most_attempts))
            return tag;
    }
    give_up("cannot make %s, nor such a folder in /dev/shm: %s", run_tag_folder(tag, 0).chars,
            strerror(errno));
}

void scratch_write_settings(const struct setting_values *values)
{
    struct text content = text_growing();
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        if (strpbrk(values->of[id], "\r\n"))
            give_up("%s cannot hold a line break", settings[id].name);
        if (values->of[id][0])
            text_printf(&content, "%s=\"%s\"\n", settings[id].name, values->of[id]);
    }
    write_output(&content, settings_file.chars);
}
