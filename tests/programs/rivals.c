/* rivals CALL before|after: two threads each want 16 GiB of one card. The first is stopped in CALL,
 * before or after the driver, for as long as the second takes to try. Preload stall.so last. */
#include "gpu.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static const char *stalled_call;
static bool stalls_after;

void stall(const char *call, bool has_returned);

static ze_result_t take_and_give_back(void)
{
    const ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    ze_physical_mem_handle_t physical;
    void *address;
    if (strstr(stalled_call, "Physical")) {
        const ze_result_t result = gpu_create(16 * GIB, false, &physical);
        return result == ZE_RESULT_SUCCESS ? zePhysicalMemDestroy(gpu.context, physical) : result;
    }
    const ze_result_t result =
        zeMemAllocDevice(gpu.context, &desc, 16 * GIB, 0, gpu.device, &address);
    return result == ZE_RESULT_SUCCESS ? zeMemFree(gpu.context, address) : result;
}

static void *rival(void *unused)
{
    puts(result_word(take_and_give_back()));
    return unused;
}

void stall(const char *call, bool has_returned)
{
    static bool has_stalled;
    if (has_stalled || has_returned != stalls_after || strcmp(call, stalled_call) != 0)
        return;
    has_stalled = true;
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, rival, NULL) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    stalled_call = argv[1];
    stalls_after = strcmp(argv[2], "after") == 0;
    gpu_open(0);
    MUST(take_and_give_back());
    return 0;
}
