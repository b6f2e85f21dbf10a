/* bench_wall COMMAND...: runs it once, and prints its microseconds in place of its output. */
#include "clock.h"
#include "gpu.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    posix_spawn_file_actions_t actions;
    pid_t child;
    int status;
    REQUIRE(argc > 1 && posix_spawn_file_actions_init(&actions) == 0);
    REQUIRE(posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) ==
            0);
    const double start = now_ns();
    REQUIRE(posix_spawnp(&child, argv[1], &actions, NULL, argv + 1, environ) == 0);
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    printf("%.0f\n", (now_ns() - start) / 1e3);
    return 0;
}
