/* counter [own-group|checkpoint]: prints its pid, and then each signal that it gets. After SIGUSR2
 * it ends with status 7. With `checkpoint` it saves on a first SIGTERM, and quits at once on a
 * second. */
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const char *habit = argc > 1 ? argv[1] : "";
    const int counted[] = {SIGTERM, SIGINT, SIGHUP, SIGUSR1, SIGUSR2, SIGCONT, SIGRTMIN, SIGRTMAX};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof counted / sizeof *counted; i++)
        sigaddset(&signals, counted[i]);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    if (setvbuf(stdout, NULL, _IOLBF, 0) != 0 || (strcmp(habit, "own-group") == 0 && setpgid(0, 0)))
        return 1;
    printf("%d\n", getpid());

    bool is_saving = false;
    for (int number; (number = sigwaitinfo(&signals, NULL)) != SIGUSR2;) {
        if (number == SIGTERM && is_saving)
            return 3;
        is_saving |= number == SIGTERM && strcmp(habit, "checkpoint") == 0;
        if (number > 0)
            printf("%d\n", number);
    }
    /* Pending signals come by their number, and not by their age. */
    for (int number; (number = sigtimedwait(&signals, NULL, &(struct timespec){0})) > 0;)
        printf("%d\n", number);
    puts(is_saving ? "saved" : "end");
    return 7;
}
