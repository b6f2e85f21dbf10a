#include "cli/survivors.h"

#include "analysis/report.h"
#include "base/map.h"
#include "base/memory.h"
#include "cli/child.h"
#include "common/base/command_line.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Children from before the command, such as a shell's `2> >(tee FILE)`. */
static struct map inherited;

/* Returns the length. The bytes end in a NUL. */
static size_t read_command_line(pid_t process, char *bytes, size_t size)
{
    const int file = open(LABEL("/proc/%d/cmdline", process), O_RDONLY | O_CLOEXEC);
    const ssize_t result = file < 0 ? 0 : read(file, bytes, size - 1);
    const size_t length = result < 0 ? 0 : (size_t)result;
    if (file >= 0)
        close(file);
    bytes[length] = '\0';
    return length;
}

static bool is_our_child(pid_t process)
{
    siginfo_t info;
    return waitid(P_PID, (id_t)process, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* Reaps those that have ended. */
static bool has_children(void)
{
    pid_t ended;
    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
        continue;
    return ended == 0;
}

/* Adds the pid of each child that is not an inherited one. */
static void list_children(struct map *children)
{
    DIR *all = has_children() ? opendir("/proc") : NULL;
    for (const struct dirent *entry; all && (entry = readdir(all));) {
        const pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        const struct key key = NUMBER_KEY((uint64_t)process);
        if (process > 0 && is_our_child(process) && !map_find(&inherited, key))
            *(pid_t *)map_find_or_add(children, key, sizeof process, NULL) = process;
    }
    if (all)
        closedir(all);
}

void survivors_adopt(void)
{
    list_children(&inherited);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

char *survivors_name_of(pid_t process)
{
    char words[PATH_MAX];
    struct text name = text_growing();
    const size_t length = read_command_line(process, words, sizeof words);
    const struct command_names names = command_line_read(words, length, "");
    command_line_put_names(&name, &names);
    return name.data;
}

static void note(struct report *report, pid_t process)
{
    AUTO_FREE char *name = survivors_name_of(process);
    report_note_running(report, (uint64_t)process, name);
}

void survivors_note(struct report *report)
{
    /* Helpers such as Python's resource tracker end just after their parent. */
    const struct timespec pause = {.tv_nsec = 20000000};
    const unsigned most_pauses = 100;
    struct map children = {0};
    list_children(&children);
    for (unsigned i = 0; children.count && i < most_pauses && !child_interruption(); i++) {
        nanosleep(&pause, NULL);
        map_clear(&children, NULL);
        list_children(&children);
    }
    for (const pid_t *child = map_first(&children); child; child = map_next(child))
        note(report, *child);
    map_clear(&children, NULL);
}
