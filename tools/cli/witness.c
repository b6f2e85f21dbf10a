#include "cli/witness.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define NAME "signal-witness"

static _Noreturn void report_signals(void)
{
    const pid_t parent = getppid();
    sigset_t all;
    sigfillset(&all);
    prctl(PR_SET_NAME, NAME);
    for (;;) {
        const int number = sigwaitinfo(&all, NULL);
        if (number > 0)
            sigqueue(parent, WITNESS_REPORT, (union sigval){.sival_int = number});
    }
}

/* glibc gives constructors the program's arguments. */
__attribute__((constructor)) static void report_if_witness(int count, char **arguments)
{
    if (count > 1 && strcmp(arguments[1], "--" NAME) == 0 && starts_with(arguments[0], "/proc/"))
        report_signals();
}

/* `pkill zealign` and `kill $(pidof zealign)` must miss a witness, or their signal would seem to
 * have reached the command. Run by the dynamic linker, it has another name and another executable.
 */
static void start_afresh(pid_t parent, char *const *command)
{
    Dl_info linker;
    if (!getauxval(AT_BASE) || !dladdr((const void *)getauxval(AT_BASE), &linker))
        return;
    char **words = NULL;
    size_t count = 0;
    APPEND(words, count) = must_copy(linker.dli_fname);
    APPEND(words, count) = must_format("/proc/%d/exe", parent);
    APPEND(words, count) = must_copy("--" NAME);
    do
        APPEND(words, count) = *command;
    while (*command++);
    if (access(words[1], R_OK) == 0)
        execve(words[0], words, (char *[]){NULL});
}

pid_t witness_start(char *const *command, bool has_own_group)
{
    const pid_t parent = getpid();
    const pid_t witness = fork();
    if (witness == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent ||
            (has_own_group && setpgid(0, 0) != 0))
            _exit(EXIT_FAILURE);
        for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
            close(stream);
        start_afresh(parent, command);
        report_signals();
    }
    if (witness > 0 && has_own_group) /* whichever of the two runs first */
        setpgid(witness, witness);
    return witness > 0 ? witness : 0;
}

void witness_end(pid_t witness)
{
    if (witness && kill(witness, SIGKILL) == 0)
        waitpid(witness, NULL, 0);
}
