/* bench_paths COUNT PATHS: holds COUNT small allocations, made by that many call paths. Prints the
 * process's KiB of private memory, and the microseconds that an allocation then takes to fail: the
 * first time, and as a median. */
#include "clock.h"
#include "gpu.h"

#include <stdio.h>
#include <string.h>

enum {
    DEPTH = 11, /* 177,147 paths */
    FAILURES = 7
};

static ze_result_t allocate(size_t size)
{
    const ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    void *address;
    return zeMemAllocDevice(gpu.context, &desc, size, 0, gpu.device, &address);
}

static volatile unsigned turns[3]; /* so that the compiler keeps three calls apart */

/* NOLINTNEXTLINE(misc-no-recursion) */
__attribute__((noinline)) static void descend(int depth, size_t path)
{
    if (depth == 0) {
        MUST(allocate(4 * KIB));
    } else if (path % 3 == 0) {
        descend(depth - 1, path / 3);
        turns[0]++;
    } else if (path % 3 == 1) {
        descend(depth - 1, path / 3);
        turns[1]++;
    } else {
        descend(depth - 1, path / 3);
        turns[2]++;
    }
}

static unsigned long private_kib(void)
{
    char line[128];
    unsigned long kib = 0;
    FILE *status = fopen("/proc/self/status", "re");
    REQUIRE(status);
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "RssAnon:", strlen("RssAnon:")) == 0)
            kib = strtoul(line + strlen("RssAnon:"), NULL, 10);
    REQUIRE(fclose(status) == 0);
    return kib;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    gpu_open(0);
    const size_t paths = strtoul(argv[2], NULL, 10);
    MUST(allocate(12 * GIB));
    for (size_t i = strtoul(argv[1], NULL, 10); i--;)
        descend(DEPTH, i % paths);
    const unsigned long kib = private_kib();
    double times[FAILURES];
    for (size_t i = 0; i < FAILURES; i++) {
        const double start = now_ns();
        REQUIRE(allocate(12 * GIB) == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
        times[i] = (now_ns() - start) / 1000;
    }
    const double first = times[0];
    printf("%lu %.0f %.0f\n", kib, first, median(times, FAILURES));
    return 0;
}
