/* On the simulator's pvc profile, under the library:
 *   bench_scale maps COUNT     with so many live maps, the nanoseconds that the library adds to an
 *                              unmap or map of one picked at random
 *   bench_scale access COUNT   the nanoseconds of a GetAccessAttribute over so many maps
 *   bench_scale churn COUNT    resident KiB after a tenth of so many create/destroy cycles, and
 *                              after all of them */
#include "bare.h"
#include "clock.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

enum {
    BATCHES = 301,
    BATCH = 200,
    PIECE = 64 * KIB
};

static char *pool;
static ze_physical_mem_handle_t *physicals;

static void fill_pool(size_t count)
{
    physicals = calloc(count, sizeof(ze_physical_mem_handle_t));
    REQUIRE(physicals);
    MUST(gpu_reserve(count * PIECE, &pool));
    for (size_t i = 0; i < count; i++) {
        MUST(gpu_create(PIECE, false, &physicals[i]));
        MUST(gpu_map(pool + i * PIECE, PIECE, physicals[i]));
    }
}

static void time_access(size_t count)
{
    double took[BATCHES];
    fill_pool(count);
    for (size_t batch = 0; batch < BATCHES; batch++) {
        const double start = now_ns();
        for (size_t round = 0; round < BATCH; round++)
            MUST(zeVirtualMemGetAccessAttribute(gpu.context, pool, count * PIECE,
                                                &(ze_memory_access_attribute_t){0}, &(size_t){0}));
        took[batch] = (now_ns() - start) / BATCH;
    }
    printf("%.1f\n", median(took, BATCHES));
}

static void time_maps(size_t count)
{
    fill_pool(count);
    const struct api apis[] = {api, bare_api()};
    double added[BATCHES];
    uint64_t seed = 1;
    for (size_t batch = 0; batch < BATCHES; batch++) {
        double took[2];
        for (size_t way = 0; way < 2; way++) {
            api = apis[way];
            const double start = now_ns();
            for (size_t round = 0; round < BATCH; round++) {
                const size_t i = random_below(&seed, count);
                MUST(api.zeVirtualMemUnmap(gpu.context, pool + i * PIECE, PIECE));
                MUST(gpu_map(pool + i * PIECE, PIECE, physicals[i]));
            }
            took[way] = now_ns() - start;
        }
        added[batch] = (took[0] - took[1]) / (2 * BATCH);
    }
    printf("%.1f\n", median(added, BATCHES));
}

static long churn(size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ze_physical_mem_handle_t physical;
        MUST(gpu_create((33 + i % 64) * PIECE, false, &physical));
        MUST(api.zePhysicalMemDestroy(gpu.context, physical));
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    const size_t count = strtoul(argv[2], NULL, 10);
    gpu_open(0);
    if (strcmp(argv[1], "maps") == 0) {
        time_maps(count);
    } else if (strcmp(argv[1], "access") == 0) {
        time_access(count);
    } else {
        const long early = churn(count / 10);
        printf("%ld %ld\n", early, churn(count - count / 10));
    }
    return 0;
}
