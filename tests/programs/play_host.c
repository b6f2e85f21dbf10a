/* The steps in which `play` does to its process what host programs do. */
#include "play.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DESCRIPTORS = 800
};

static void die(char **words)
{
    if (strcmp(words[0], "_exit") == 0)
        _exit(7);
    if (strcmp(words[0], "abort") == 0)
        abort();
    kill(getpid(), strcmp(words[0], "segv") == 0 ? SIGSEGV : SIGKILL);
}

static void change_directory(char **words)
{
    REQUIRE(chdir(words[0]) == 0);
}

/* take-descriptors FIRST: closes all from FIRST up, and opens ./own on every number. */
static void take_descriptors(char **words)
{
    const int first = (int)play_size(words[0]);
    for (int descriptor = first; descriptor < DESCRIPTORS; descriptor++)
        close(descriptor);
    for (int descriptor = first; descriptor < DESCRIPTORS; descriptor++)
        REQUIRE(open("own", O_WRONLY | O_CREAT | O_APPEND, 0666) == descriptor);
}

static void limit_files(char **words)
{
    struct rlimit limit;
    REQUIRE(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    limit.rlim_cur = words[0] ? play_size(words[0]) : limit.rlim_max;
    REQUIRE(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}

/* amid-queries COUNT limit|dup2: with nothing between the calls but that one system call. */
static void amid_queries(char **words)
{
    const uint64_t count = play_size(words[0]);
    const bool limits = strcmp(words[1], "limit") == 0;
    const int own = open("own", O_WRONLY | O_CREAT, 0666);
    gpu_page_size(2);
    int log = DESCRIPTORS;
    while (fcntl(log, F_GETFD) < 0)
        log--;
    for (uint64_t i = 0; i < count + 5; i++) {
        if (i == count)
            REQUIRE((limits ? setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, 4096})
                            : dup2(own, log)) >= 0);
        gpu_page_size(2);
    }
}

static void show_next_descriptor(char **words)
{
    (void)words;
    const int descriptor = dup(STDOUT_FILENO);
    printf("next descriptor %d\n", descriptor);
    close(descriptor);
}

/* The child plays the rest of the script, and then the parent does. */
static void fork_and_wait(char **words)
{
    (void)words;
    const pid_t child = fork();
    int status = 0;
    REQUIRE(child == 0 || (waitpid(child, &status, 0) == child && status == 0));
}

static void fork_in_handler(int number)
{
    (void)number;
    const pid_t child = fork();
    if (child == 0)
        _exit(0);
    waitpid(child, NULL, 0);
}

/* From here on, a signal handler forks whenever 2 ms of work have been done. */
static void fork_in_signals(char **words)
{
    (void)words;
    REQUIRE(sigaction(SIGVTALRM,
                      &(struct sigaction){.sa_handler = fork_in_handler, .sa_flags = SA_RESTART},
                      NULL) == 0);
    REQUIRE(setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL) == 0);
}

static void become_user(char **words)
{
    REQUIRE(setuid((uid_t)play_size(words[0])) == 0);
}

/* exec WORD...: becomes a new `play`, with these words as its one step. */
static void execute(char **words)
{
    char script[256];
    (void)snprintf(script, sizeof script, "%s %s", words[0], words[1]);
    execl("/proc/self/exe", "play", script, NULL);
    abort();
}

static void set_variable(char **words)
{
    REQUIRE(words[1] ? setenv(words[0], words[1], 1) == 0 : unsetenv(words[0]) == 0);
}

static void get_variable(char **words)
{
    const char *value = getenv(words[0]);
    printf("getenv %s\n", value ? value : "(none)");
}

/* Whether it is still the one that the process was started with. */
static void show_environment(char **words)
{
    (void)words;
    FILE *first = fopen("/proc/self/environ", "re");
    char **variable = environ;
    char *original = NULL;
    size_t capacity = 0;
    bool is_same = true;
    REQUIRE(first);
    while (is_same && getdelim(&original, &capacity, '\0', first) > 0)
        is_same = *variable && strcmp(*variable++, original) == 0;
    puts(is_same && !*variable ? "environment unchanged" : "environment changed");
    free(original);
    REQUIRE(fclose(first) == 0);
}

static void *query_while_cancelled(void *returned)
{
    pthread_cancel(pthread_self());
    gpu_page_size(1);
    *(bool *)returned = true;
    return NULL;
}

/* Level Zero's calls are not cancellation points, and logging must not make them so. */
static void cancel(char **words)
{
    (void)words;
    bool returned = false;
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, query_while_cancelled, &returned) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0 && returned);
}

/* clang-format off */
const struct step host_steps[] = {
    {"die", die}, {"chdir", change_directory}, {"take-descriptors", take_descriptors},
    {"limit-files", limit_files}, {"amid-queries", amid_queries}, {"next-descriptor", show_next_descriptor},
    {"fork", fork_and_wait}, {"exec", execute}, {"setenv", set_variable}, {"cancel", cancel},
    {"fork-in-signals", fork_in_signals}, {"become", become_user}, {"getenv", get_variable},
    {"environment", show_environment},
    {NULL, NULL}};
/* clang-format on */
