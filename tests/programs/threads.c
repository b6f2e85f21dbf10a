/* threads ROUNDS [FORKS]: eight threads allocate and release at once, so that the driver hands out
 * addresses and handles again straight away, and race to map into each other's padding. Meanwhile
 * the main thread forks children that use the library too. Run it with the grow fix. */
#include "gpu.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREADS = 8
};

static char *contested;
static long rounds;
static atomic_bool forking;

/* A pair of threads shares 8 MiB: 5 MiB at its start, whose padding is the other's 1 MiB. */
static void race_for_padding(size_t thread)
{
    char *address = contested + thread / 2 * 8 * MIB + thread % 2 * 5 * MIB;
    const size_t size = thread % 2 ? MIB : 5 * MIB;
    ze_physical_mem_handle_t physical;
    MUST(gpu_create(size, false, &physical));
    if (gpu_map(address, size, physical) == ZE_RESULT_SUCCESS)
        MUST(zeVirtualMemUnmap(gpu.context, address, size));
    MUST(zePhysicalMemDestroy(gpu.context, physical));
}

static void *work(void *argument)
{
    uint64_t seed = (uintptr_t)argument;
    for (long round = 0; round < rounds || forking; round++) {
        gpu_page_size(round % 2 ? 1 : (size_t)round);
        MUST(gpu_cycle((1 + random_below(&seed, 100)) * 64 * KIB));
        race_for_padding((uintptr_t)argument);
    }
    return NULL;
}

static void fork_a_user(void)
{
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        gpu_page_size(1);
        MUST(gpu_cycle(5 * MIB));
        _exit(0);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

int main(int argc, char **argv)
{
    REQUIRE(argc >= 2);
    rounds = strtol(argv[1], NULL, 10);
    forking = argc > 2;
    gpu_open(0);
    MUST(gpu_reserve(THREADS * 4 * MIB, &contested));

    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, work, (void *)i) == 0);
    for (long left = forking ? strtol(argv[2], NULL, 10) : 0; left; left--)
        fork_a_user();
    forking = false;
    for (size_t i = 0; i < THREADS; i++)
        REQUIRE(pthread_join(threads[i], NULL) == 0);

    MUST(zeVirtualMemFree(gpu.context, contested, THREADS * 4 * MIB));
    const struct sim_state left = gpu_state();
    REQUIRE(!left.reservations && !left.physicals && !left.maps && !left.overlaps);
    return 0;
}
