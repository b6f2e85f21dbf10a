/* patient.so is preloaded into the tool. Where that would pause for a moment, it lets the process
 * that reads the FIFO ./go go on, and waits for it to end, however long that takes. */
#include <fcntl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int nanosleep(const struct timespec *time, struct timespec *left)
{
    (void)time, (void)left;
    close(open("go", O_WRONLY | O_CLOEXEC));
    return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOWAIT);
}
