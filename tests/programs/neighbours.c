/* neighbours ROUNDS: two threads share a reservation. Each has a map of 2 MiB and one of 1 MiB side
 * by side, and changes their access with one Set. That is harmless without the switch, and so no
 * map may be lost with it. Bytes are read only while both threads rest: the driver itself can crash
 * between one thread's copy and another's Unmap. */
#include "gpu.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    THREADS = 2,
    SPACING = 8 << 20,
    PAGE = 4096
};

static const size_t sizes[] = {2 << 20, 1 << 20};
static unsigned long rounds;

static void *change_access(void *start)
{
    for (unsigned long round = 0; round < rounds; round++)
        MUST(api.zeVirtualMemSetAccessAttribute(gpu.context, start, sizes[0] + sizes[1],
                                                round % 2 ? ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE
                                                          : ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY));
    return NULL;
}

static char *map_at(char *pool, size_t index)
{
    return pool + index / 2 * SPACING + index % 2 * sizes[0];
}

int main(int argc, char **argv)
{
    const ze_host_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    REQUIRE(argc == 2);
    rounds = strtoul(argv[1], NULL, 10);
    gpu_open(0);
    ze_command_list_handle_t list = gpu_copy_engine(gpu.device);
    char *pool;
    char *page;
    MUST(gpu_reserve((size_t)THREADS * SPACING, &pool));
    MUST(api.zeMemAllocHost(gpu.context, &desc, PAGE, PAGE, (void **)&page));
    for (size_t i = 0; i < (size_t)2 * THREADS; i++) {
        ze_physical_mem_handle_t physical;
        MUST(gpu_create(sizes[i % 2], false, &physical));
        MUST(gpu_map(map_at(pool, i), sizes[i % 2], physical));
        memset(page, 'a' + (int)i, PAGE);
        MUST(api.zeCommandListAppendMemoryCopy(list, map_at(pool, i), page, PAGE, NULL, 0, NULL));
    }
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, change_access, map_at(pool, 2 * i)) == 0);
    for (size_t i = 0; i < THREADS; i++)
        REQUIRE(pthread_join(threads[i], NULL) == 0);
    for (size_t i = 0; i < (size_t)2 * THREADS; i++) {
        *page = '?';
        api.zeCommandListAppendMemoryCopy(list, page, map_at(pool, i), PAGE, NULL, 0, NULL);
        putchar(*page ? *page : '0');
    }
    return 0;
}
