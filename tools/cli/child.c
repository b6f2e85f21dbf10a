#include "cli/child.h"

#include "cli/relay.h"
#include "common/base/macros.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    bool are_held;
    sigset_t first_mask, received;
    struct sigaction first_action; /* for SIGCHLD */
} signal_state;

/* All but those of our own faults. Job control is the command's only while that runs. */
static sigset_t relayed_signals(bool with_job_control)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    static const int job_control[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    sigset_t signals;
    sigfillset(&signals);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&signals, faults[i]);
    for (size_t i = 0; i < COUNT_OF(job_control) && !with_job_control; i++)
        sigdelset(&signals, job_control[i]);
    return signals;
}

void child_hold_signals(void)
{
    if (signal_state.are_held)
        return;
    const sigset_t signals = relayed_signals(false);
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

static bool is_suspended(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WSTOPPED | WNOHANG | WNOWAIT) == 0 && info.si_pid;
}

/* Stops this process by that signal if the child has stopped, so that a shell sees the job stop. */
static bool suspend_with(pid_t child, int number)
{
    sigset_t only;
    sigpending(&only);
    if (sigismember(&only, SIGCONT) || !is_suspended(child))
        return false;
    sigemptyset(&only);
    sigaddset(&only, number);
    /* From here on a SIGCONT cancels the signal. One that came just before has woken the child. */
    kill(getpid(), number);
    if (!is_suspended(child))
        sigtimedwait(&only, NULL, &(struct timespec){0});
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
    return true;
}

static bool has_ended(struct relay *relay, int *status)
{
    pid_t ended;
    while ((ended = waitpid(-1, status, WNOHANG)) > 0 && ended != relay->child)
        relay_forget(relay, ended); /* or it is an orphan that this process has adopted */
    return ended == relay->child;
}

/* `timed` is NULL unless the child has a time limit, and with that a group of its own. */
static int wait_and_relay(struct relay *relay, const sigset_t *signals, struct child_streams *timed)
{
    const unsigned seconds_to_end = 5;
    int status;
    int suspension = 0; /* the signal by which the job has been asked to stop */
    if (timed)
        alarm(timed->seconds);
    while (!has_ended(relay, &status)) {
        if (suspension && suspend_with(relay->child, suspension))
            suspension = 0;
        siginfo_t info;
        const int number = relay_wait(relay, signals, &info);
        if (number == SIGALRM && timed) {
            kill(relay->target, timed->was_stopped ? SIGKILL : SIGTERM);
            timed->was_stopped = true;
            alarm(seconds_to_end);
        } else if (number != SIGCHLD) {
            sigaddset(&signal_state.received, number);
            relay_hold(relay, &info);
            suspension = signal_suspends(number) ? number : number == SIGCONT ? 0 : suspension;
        }
    }
    if (timed)
        alarm(0);
    if (timed && timed->was_stopped)
        kill(relay->target, SIGKILL);
    return status;
}

/* `line` brings the word to start, and takes back the reason if the command cannot be started. */
static _Noreturn void become(char *const *command, const struct child_streams *streams,
                             pid_t parent, int line)
{
    /* SIGKILL cannot be relayed, so the kernel is asked to. */
    if ((prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent) ||
        read(line, &(char){0}, 1) != 1)
        _exit(EXIT_FAILURE);
    sigaction(SIGCHLD, &signal_state.first_action, NULL);
    sigprocmask(SIG_SETMASK, &signal_state.first_mask, NULL);
    if (streams)
        redirect(streams);
    execvp(command[0], command);
    const int error = errno;
    _exit(write(line, &error, sizeof error) < 0);
}

/* Returns the wait status, and sets `error` if the command could not be started. */
static int see_through(pid_t child, char *const *command, struct child_streams *streams, int line,
                       int *error)
{
    const sigset_t signals = relayed_signals(true);
    struct child_streams *timed = streams && streams->seconds ? streams : NULL;
    struct relay relay = {.child = child, .target = timed ? -child : child};
    relay_begin(&relay, command);
    if (send(line, "", 1, MSG_NOSIGNAL) != 1 || read(line, error, sizeof *error) <= 0)
        *error = 0;
    close(line);
    if (!streams)
        let_go_of_input_and_output();
    const int status = wait_and_relay(&relay, &signals, timed);
    relay_end(&relay);
    /* Signals that came while the command ran were for it, and must not stop this process. */
    for (int late; (late = sigtimedwait(&signals, NULL, &(struct timespec){0})) > 0;)
        sigaddset(&signal_state.received, late);
    return status;
}

int child_run(char *const *command, struct child_streams *streams)
{
    const sigset_t signals = relayed_signals(true);
    const pid_t parent = getpid();
    int line[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) != 0)
        return -1;
    child_hold_signals();
    sigset_t held;
    sigprocmask(SIG_BLOCK, &signals, &held);

    const pid_t child = fork();
    if (child == 0)
        become(command, streams, parent, line[1]);
    int error = errno;
    close(line[1]);
    const int status = child > 0 ? see_through(child, command, streams, line[0], &error) : -1;
    if (child < 0)
        close(line[0]);
    sigprocmask(SIG_SETMASK, &held, NULL);
    errno = error;
    return error ? -1 : status;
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
