#include "cli/lifetimes.h"

#include "base/map.h"
#include "log/inputs.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    LEAST_PAUSE_MS = 100,
    LINKS_PER_MS = 20 /* of the pause, so that a suite of many tests is not slowed */
};

static struct {
    const char *index;
    int stop; /* an eventfd */
    pthread_t thread;
    bool is_running;
} watcher;

/* Returns whether its process lives. */
static bool date_link(int index, const char *name)
{
    struct timespec now[2];
    struct stat status;
    clock_gettime(CLOCK_REALTIME, &now[0]);
    now[1] = now[0];
    /* To open a pipe would disturb its writer. */
    if (fstatat(index, name, &status, 0) != 0 || !S_ISREG(status.st_mode))
        return false;
    const int log = openat(index, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const bool is_live = log >= 0 && inputs_is_live(log);
    if (log >= 0)
        close(log);
    if (is_live)
        utimensat(index, name, now, AT_SYMLINK_NOFOLLOW);
    return is_live;
}

static void *watch(void *unused)
{
    struct map ended = {0};
    struct pollfd stop = {watcher.stop, .events = POLLIN};
    while (poll(&stop, 1, LEAST_PAUSE_MS + (int)(ended.count / LINKS_PER_MS)) == 0) {
        DIR *index = opendir(watcher.index);
        for (const struct dirent *entry; index && (entry = readdir(index));) {
            const struct key name = string_key(entry->d_name);
            const bool may_be_link = entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN;
            if (may_be_link && !map_find(&ended, name) && !date_link(dirfd(index), entry->d_name))
                map_add_key(&ended, name);
        }
        if (index)
            closedir(index);
    }
    map_clear(&ended, NULL);
    return unused;
}

/* glibc takes over a signal of its own for a first thread, to pass setuid on, which zealign never
 * calls. The command is to inherit that signal as it was, and sigaction refuses it. */
static bool start_thread(void)
{
    const int signal_for_setuid = __SIGRTMIN + 1;
    uint64_t action[4];
    const bool is_known =
        syscall(SYS_rt_sigaction, signal_for_setuid, NULL, action, _NSIG / 8) == 0;
    const bool has_started = pthread_create(&watcher.thread, NULL, watch, NULL) == 0;
    if (is_known)
        syscall(SYS_rt_sigaction, signal_for_setuid, action, NULL, _NSIG / 8);
    return has_started;
}

void lifetimes_start(const char *index)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    watcher.index = index;
    watcher.stop = eventfd(0, EFD_CLOEXEC);
    pthread_sigmask(SIG_SETMASK, &all, &before); /* signals are for the command */
    watcher.is_running = watcher.stop > STDERR_FILENO && start_thread();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void lifetimes_stop(void)
{
    if (watcher.is_running && eventfd_write(watcher.stop, 1) == 0)
        pthread_join(watcher.thread, NULL);
}
