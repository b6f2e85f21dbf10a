/* A library whose constructor runs before the preload's, and whose destructor runs after. */
#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>

static char *address;

static void release_last_of_all(int status, void *physical)
{
    (void)status;
    printf("unmap %s\n", result_word(api.zeVirtualMemUnmap(gpu.context, address, 2 * MIB)));
    printf("destroy %s\n", result_word(api.zePhysicalMemDestroy(gpu.context, physical)));
    printf("free %s\n", result_word(api.zeVirtualMemFree(gpu.context, address, 5 * MIB)));
}

__attribute__((constructor)) static void before_main(void)
{
    gpu_open(0);
    printf("early %s\n", result_word(gpu_reserve(5 * MIB, &address)));
    if (!getenv("OUTLIVE_LOADER"))
        return;
    /* Registered this early, it runs after every library's destructors. */
    ze_physical_mem_handle_t physical;
    MUST(gpu_create(2 * MIB, false, &physical));
    MUST(gpu_map(address, 2 * MIB, physical));
    REQUIRE(on_exit(release_last_of_all, physical) == 0);
}

__attribute__((destructor)) static void after_main(void)
{
    if (!getenv("OUTLIVE_LOADER"))
        printf("late %s\n", result_word(api.zeVirtualMemFree(gpu.context, address, 5 * MIB)));
}
