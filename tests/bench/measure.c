/* bench_measure COMMAND...: runs it three times; prints the median seconds and the peak MiB. */
#include "clock.h"
#include "gpu.h"

#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    double seconds[3];
    struct rusage usage;
    for (size_t i = 0; i < COUNT_OF(seconds); i++) {
        const double start = now_ns();
        pid_t child;
        int status;
        REQUIRE(argc > 1 && posix_spawn(&child, argv[1], NULL, NULL, argv + 1, environ) == 0);
        REQUIRE(wait4(child, &status, 0, &usage) == child);
        REQUIRE(WIFEXITED(status) && WEXITSTATUS(status) <= 1);
        seconds[i] = (now_ns() - start) / 1e9;
    }
    printf("%.3f %.1f\n", median(seconds, COUNT_OF(seconds)), (double)usage.ru_maxrss / 1024);
    return 0;
}
