#include "base/subprocess.h"

#include <stdio.h>
#include <sys/types.h>
#include <unistd.h>

pid_t fork_with_output(FILE **output)
{
    int ends[2];
    if (fflush(NULL) != 0 || pipe(ends) != 0)
        return -1;
    const pid_t child = (*output = fdopen(ends[0], "r")) ? fork() : -1;
    if (child == 0)
        dup2(ends[1], STDOUT_FILENO);
    if (child != 0 || ends[1] != STDOUT_FILENO)
        close(ends[1]);
    return child;
}
