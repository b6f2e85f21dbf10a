/* bench_rotate STEPS SIZE: keeps 5 MB, and then allocates SIZE and frees the one before, again and
 * again. Prints the nanoseconds of a step in the second tenth, and in the last. */
#include "clock.h"
#include "gpu.h"

#include <stdio.h>

enum {
    BATCHES = 1000,
    TENTH = BATCHES / 10
};

static void *allocate(size_t size)
{
    const ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    void *address;
    MUST(api.zeMemAllocDevice(gpu.context, &desc, size, 0, gpu.device, &address));
    return address;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    const size_t steps = strtoul(argv[1], NULL, 10) / BATCHES;
    const size_t size = strtoul(argv[2], NULL, 10);
    double times[BATCHES];
    gpu_open(0);
    allocate(5000000);
    void *before = allocate(size);
    for (size_t batch = 0; batch < BATCHES; batch++) {
        const double start = now_ns();
        for (size_t step = 0; step < steps; step++) {
            void *next = allocate(size);
            MUST(api.zeMemFree(gpu.context, before));
            before = next;
        }
        times[batch] = (now_ns() - start) / (double)steps;
    }
    printf("%.0f %.0f\n", median(times + TENTH, TENTH), median(times + BATCHES - TENTH, TENTH));
    return 0;
}
