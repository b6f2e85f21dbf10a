/* On the simulator's pvc profile, under the library:
 *   bench_scale maps COUNT     with so many live maps, the nanoseconds that the library adds to an
 *                              unmap or map of one picked at random
 *   bench_scale access COUNT   the nanoseconds of a GetAccessAttribute over so many maps
 *   bench_scale engine COUNT   an engine with so many cache pages: the MiB taken, the MiB asked
 *                              for at 64 KiB granules, and the milliseconds
 *   bench_scale waiting COUNT  the milliseconds for so many odd reservations, objects of another
 *                              size, and Sets over as many maps
 *   bench_scale live COUNT     the resident bytes for each of so many ordinary allocations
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

static size_t back(char *address, size_t size)
{
    ze_physical_mem_handle_t physical;
    MUST(gpu_create(size, false, &physical));
    MUST(gpu_map(address, size, physical));
    return size;
}

static void run_engine(size_t pages)
{
    const size_t granule = gpu_page_size(1);
    const double start = now_ns();
    size_t asked = pages * PIECE;
    uint64_t seed = 1;
    MUST(gpu_reserve(round_up(pages * granule, LARGE_PAGE), &pool));
    for (size_t i = 0; i < pages; i++)
        back(pool + i * granule, granule);
    MUST(gpu_reserve(64 * GIB, &pool));
    for (size_t i = 0; i < pages / 200; i++) {
        const size_t size = PIECE * (1 + random_below(&seed, 400));
        char *own = NULL;
        if (i % 3 == 0)
            MUST(gpu_reserve(round_up(size, granule), &own));
        const size_t taken = back(own ? own : pool, round_up(size, granule));
        pool += own ? 0 : taken;
        asked += size;
    }
    printf("%.1f %.1f %.2f\n", (double)gpu_state().physical_bytes / MIB, (double)asked / MIB,
           (now_ns() - start) / 1e6);
}

static void time_waiting(size_t count)
{
    const double start = now_ns();
    for (size_t i = 0; i < count; i++)
        MUST(gpu_reserve(5 * MIB, &pool));
    back(pool, 5 * MIB);
    for (size_t i = 0; i < count; i++)
        MUST(gpu_create(3 * MIB, false, &(ze_physical_mem_handle_t){NULL}));
    fill_pool(count);
    for (size_t i = 0; i < count; i++)
        MUST(zeVirtualMemSetAccessAttribute(gpu.context, pool, count * PIECE,
                                            ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE));
    printf("%.2f\n", (now_ns() - start) / 1e6);
}

static void weigh_allocations(size_t count)
{
    struct rusage before;
    struct rusage after;
    getrusage(RUSAGE_SELF, &before);
    for (size_t i = 0; i < count; i++)
        MUST(zeMemAllocDevice(gpu.context, &(ze_device_mem_alloc_desc_t){0}, 64, 0, gpu.device,
                              &(void *){NULL}));
    getrusage(RUSAGE_SELF, &after);
    printf("%.1f\n", 1024.0 * (double)(after.ru_maxrss - before.ru_maxrss) / (double)count);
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
    REQUIRE(count > 0);
    gpu_open(0);
    if (strcmp(argv[1], "maps") == 0) {
        time_maps(count);
    } else if (strcmp(argv[1], "access") == 0) {
        time_access(count);
    } else if (strcmp(argv[1], "engine") == 0) {
        run_engine(count);
    } else if (strcmp(argv[1], "waiting") == 0) {
        time_waiting(count);
    } else if (strcmp(argv[1], "live") == 0) {
        weigh_allocations(count);
    } else {
        const long early = churn(count / 10);
        printf("%ld %ld\n", early, churn(count - count / 10));
    }
    return 0;
}
