#include "cli/child.h"

#include "common/base/macros.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    bool are_held;
    sigset_t first_mask, received;
    struct sigaction first_action; /* for SIGCHLD */
} signal_state;

/* All but the signals of job control, which reach the whole group, and those of our own faults. */
static sigset_t relayed_signals(void)
{
    static const int left_alone[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT,
                                     SIGSEGV, SIGBUS,  SIGFPE,  SIGILL};
    sigset_t signals;
    sigfillset(&signals);
    for (size_t i = 0; i < COUNT_OF(left_alone); i++)
        sigdelset(&signals, left_alone[i]);
    return signals;
}

void child_hold_signals(void)
{
    if (signal_state.are_held)
        return;
    const sigset_t signals = relayed_signals();
    signal_state.are_held = true;
    sigemptyset(&signal_state.received);
    sigprocmask(SIG_BLOCK, &signals, &signal_state.first_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &signal_state.first_action);
}

static int stop_among(const sigset_t *signals)
{
    static const int stopping[] = {SIGINT, SIGTERM, SIGQUIT, SIGHUP};
    struct sigaction hang_up; /* ignored under nohup */
    sigaction(SIGHUP, NULL, &hang_up);
    for (size_t i = 0; i < COUNT_OF(stopping) - (hang_up.sa_handler == SIG_IGN); i++)
        if (sigismember(signals, stopping[i]))
            return stopping[i];
    return 0;
}

int child_pending_stop(void)
{
    sigset_t pending;
    sigpending(&pending);
    return stop_among(&pending);
}

int child_interruption(void)
{
    return child_pending_stop() ? child_pending_stop() : stop_among(&signal_state.received);
}

static void redirect(const struct child_streams *streams)
{
    if (streams->seconds)
        setpgid(0, 0);
    if (!streams->keeps_input)
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(streams->output, STDOUT_FILENO);
    dup2(streams->output, STDERR_FILENO);
}

/* While this process holds a pipe open, its other end does not see the command close it. */
static void let_go_of_input_and_output(void)
{
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (nothing < 0)
        return;
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    if (nothing > STDOUT_FILENO)
        close(nothing);
}

/* `target` is the child, or the group that it leads. */
static int wait_and_relay(pid_t child, pid_t target, const sigset_t *signals,
                          struct child_streams *streams)
{
    const unsigned seconds_to_end = 5;
    if (target < 0)
        alarm(streams->seconds);
    for (;;) {
        int status;
        pid_t ended;
        while ((ended = waitpid(-1, &status, WNOHANG)) > 0 && ended != child)
            continue; /* an orphan that this process has adopted */
        if (ended == child) {
            if (target < 0)
                alarm(0);
            if (target < 0 && streams->was_stopped)
                kill(target, SIGKILL);
            /* Signals that came while the command ran were for it, and must not stop this process.
             */
            for (int late; (late = sigtimedwait(signals, NULL, &(struct timespec){0})) > 0;)
                sigaddset(&signal_state.received, late);
            return status;
        }
        siginfo_t info;
        const int number = sigwaitinfo(signals, &info);
        if (number == SIGALRM && target < 0) {
            kill(target, streams->was_stopped ? SIGKILL : SIGTERM);
            streams->was_stopped = true;
            alarm(seconds_to_end);
            continue;
        }
        if (number > 0)
            sigaddset(&signal_state.received, number);
        /* What the terminal sends, or the child to its group, has reached a child in our group
         * already. A hang-up goes only to the leader of a session. */
        const bool is_for_us_alone =
            info.si_code <= 0 ? info.si_pid != child : number == SIGHUP && getsid(0) == getpid();
        const bool child_has_missed_it = is_for_us_alone || number == SIGALRM || target < 0;
        if (number > 0 && number != SIGCHLD && child_has_missed_it)
            kill(target, number);
    }
}

int child_run(char *const *command, struct child_streams *streams)
{
    const sigset_t signals = relayed_signals();
    const pid_t parent = getpid();
    int failure[2];
    if (pipe2(failure, O_CLOEXEC) != 0)
        return -1;
    child_hold_signals();

    const pid_t child = fork();
    if (child == 0) {
        /* SIGKILL cannot be relayed, so the kernel is asked to. */
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent)
            _exit(EXIT_FAILURE);
        sigaction(SIGCHLD, &signal_state.first_action, NULL);
        sigprocmask(SIG_SETMASK, &signal_state.first_mask, NULL);
        if (streams)
            redirect(streams);
        execvp(command[0], command);
        const int error = errno;
        _exit(write(failure[1], &error, sizeof error) < 0);
    }

    int error = child < 0 ? errno : 0;
    close(failure[1]);
    const bool started = child > 0 && read(failure[0], &error, sizeof error) <= 0;
    close(failure[0]);
    if (!streams)
        let_go_of_input_and_output();
    const int status =
        child > 0
            ? wait_and_relay(child, streams && streams->seconds ? -child : child, &signals, streams)
            : -1;
    errno = error;
    return started ? status : -1;
}

void child_imitate(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        exit(WEXITSTATUS(wait_status));
    const int number = WTERMSIG(wait_status);
    /* A core of ours would overwrite the child's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_DUMPABLE, 0);
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    kill(getpid(), number);
    _exit(128 + number); /* process 1 of a container ignores its own signals */
}
