/* bench_calls cycle|allocate[-large|-traced|-among-maps]|grow|getenv BATCH: nanoseconds for one
 * operation through the library, and past it. The two ways take turns, and each figure is the
 * median of many batches. */
#include "bare.h"
#include "clock.h"

#include <stdio.h>
#include <string.h>

enum {
    BATCHES = 301
};

static void cycle(size_t round)
{
    const size_t size = (round % 8 + 1) * 2 * MIB;
    gpu_page_size(size);
    MUST(gpu_cycle(size));
}

static size_t unit = 64 * KIB, kinds = 8;

static void allocate(size_t round)
{
    const ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    void *address;
    MUST(api.zeMemAllocDevice(gpu.context, &desc, (round % kinds + 1) * unit, 0, gpu.device,
                              &address));
    MUST(api.zeMemFree(gpu.context, address));
}

static void keep(size_t round)
{
    const ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    MUST(api.zeMemAllocDevice(gpu.context, &desc, (round % kinds + 1) * 4 * KIB, 0, gpu.device,
                              &(void *){NULL}));
}

/* Then each zeMemFree has a ledger to look through. */
static void make_maps(size_t count)
{
    char *pool;
    MUST(gpu_reserve(count * 2 * MIB, &pool));
    for (size_t i = 0; i < count; i++) {
        ze_physical_mem_handle_t physical;
        MUST(gpu_create(2 * MIB, false, &physical));
        MUST(gpu_map(pool + i * 2 * MIB, 2 * MIB, physical));
    }
}

static __typeof__(getenv) *volatile look_up;

/* As programs mostly do: for a setting that is not there. */
static void get_variable(size_t round)
{
    static const char *const names[] = {"SYCL_TRACE", "ZE_DEBUG", "OMP_NUM_THREADS", "NEO_CACHE"};
    REQUIRE(!look_up(names[round % COUNT_OF(names)]));
}

/* So that the figure does not depend on who runs it: 40 variables, as in a login shell. */
static void make_environment(void)
{
    REQUIRE(clearenv() == 0);
    for (int i = 0; i < 40; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "%c_VARIABLE_%d", 'A' + i % 26, i);
        REQUIRE(setenv(name, "value", 1) == 0);
    }
}

__attribute__((noinline)) static double time_batch(void (*operation)(size_t round), size_t size)
{
    const double start = now_ns();
    for (size_t round = 0; round < size; round++)
        operation(round);
    return (now_ns() - start) / (double)size;
}

/* With main, libc and the operation itself, six of these make a stack of 12 frames. */
__attribute__((noinline)) static double time_deeper(unsigned depth, /* NOLINT(misc-no-recursion) */
                                                    void (*operation)(size_t round), size_t size)
{
    const volatile double time =
        depth ? time_deeper(depth - 1, operation, size) : time_batch(operation, size);
    return time;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    gpu_open(0);
    if (strcmp(argv[1], "allocate-among-maps") == 0)
        make_maps(1000);
    if (strcmp(argv[1], "allocate-large") == 0 || strcmp(argv[1], "allocate-traced") == 0) {
        unit = strcmp(argv[1], "allocate-large") == 0 ? 64 * MIB : 200 * MIB;
        kinds = 1;
    }
    void (*operation)(size_t round) = strcmp(argv[1], "cycle") == 0  ? cycle
                                      : strcmp(argv[1], "grow") == 0 ? keep
                                                                     : allocate;
    if (strcmp(argv[1], "getenv") == 0) {
        make_environment();
        operation = get_variable;
    }
    const struct api apis[] = {api, bare_api()};
    __typeof__(getenv) *const getenvs[] = {getenv, bare_getenv()};
    double times[2][BATCHES];
    for (size_t batch = 0; batch < BATCHES; batch++) {
        for (size_t way = 0; way < 2; way++) {
            api = apis[way];
            look_up = getenvs[way];
            times[way][batch] = time_deeper(5, operation, strtoul(argv[2], NULL, 10));
        }
    }
    printf("%.1f %.1f\n", median(times[0], BATCHES), median(times[1], BATCHES));
    return 0;
}
