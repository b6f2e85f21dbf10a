/* The simulator's commands: order, waits, fills, copies, and what it cannot do. */
#include "gpu.h"

#include <stdio.h>
#include <string.h>

static ze_command_list_handle_t new_immediate_list(void)
{
    const ze_command_queue_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
    ze_command_list_handle_t list;
    MUST(zeCommandListCreateImmediate(gpu.context, gpu.device, &desc, &list));
    return list;
}

static void waits_for_events(void)
{
    const ze_event_pool_desc_t pool_desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, .count = 3};
    ze_event_pool_handle_t pool;
    ze_event_handle_t events[3];
    MUST(zeEventPoolCreate(gpu.context, &pool_desc, 1, &gpu.device, &pool));
    for (uint32_t i = 0; i < 3; i++)
        MUST(zeEventCreate(pool, &(ze_event_desc_t){.index = i}, &events[i]));

    char filled[11] = "";
    char copied[11] = "";
    MUST(zeCommandListAppendMemoryCopy(new_immediate_list(), copied, filled, 10, events[2], 1,
                                       &events[1]));
    MUST(zeCommandListAppendMemoryFill(new_immediate_list(), filled, "ab", 2, 10, events[1], 1,
                                       &events[0]));
    REQUIRE(zeEventHostSynchronize(events[2], 1000) == ZE_RESULT_NOT_READY && !filled[0]);
    MUST(zeEventHostSignal(events[0]));
    MUST(zeEventHostSynchronize(events[2], UINT64_MAX));
    puts(copied);
}

static void replays_a_list(void)
{
    ze_command_queue_handle_t queue;
    ze_command_list_handle_t list;
    ze_fence_handle_t fence;
    MUST(zeCommandQueueCreate(gpu.context, gpu.device, &(ze_command_queue_desc_t){0}, &queue));
    MUST(zeCommandListCreate(gpu.context, gpu.device, &(ze_command_list_desc_t){0}, &list));
    MUST(zeFenceCreate(queue, &(ze_fence_desc_t){0}, &fence));
    char grid[] = "abcdefghi";
    char corner[5] = "";
    MUST(zeCommandListAppendMemoryCopyRegion(list, corner, &(ze_copy_region_t){0, 0, 0, 2, 2, 0}, 2,
                                             0, grid, &(ze_copy_region_t){1, 1, 0, 2, 2, 0}, 3, 0,
                                             NULL, 0, NULL));
    MUST(zeCommandListClose(list));
    grid[8] = 'z';
    MUST(zeCommandQueueExecuteCommandLists(queue, 1, &list, fence));
    MUST(zeFenceHostSynchronize(fence, UINT64_MAX));
    puts(corner);
}

/* A list of one launch and one fill, which runs 100 times. */
static void launches_kernels(void)
{
    ze_module_handle_t module;
    ze_kernel_handle_t kernel;
    ze_command_queue_handle_t queue;
    ze_command_list_handle_t list;
    char filled[3] = "";
    MUST(zeModuleCreate(gpu.context, gpu.device, &(ze_module_desc_t){0}, &module, NULL));
    MUST(zeKernelCreate(module, &(ze_kernel_desc_t){.pKernelName = "sum"}, &kernel));
    MUST(zeCommandQueueCreate(gpu.context, gpu.device, &(ze_command_queue_desc_t){0}, &queue));
    MUST(zeCommandListCreate(gpu.context, gpu.device, &(ze_command_list_desc_t){0}, &list));
    MUST(
        zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){1, 1, 1}, NULL, 0, NULL));
    MUST(zeCommandListAppendMemoryFill(list, filled, "k", 1, 2, NULL, 0, NULL));
    MUST(zeCommandListClose(list));
    for (int i = 0; i < 100; i++)
        MUST(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
    MUST(zeCommandQueueSynchronize(queue, UINT64_MAX));
    puts(filled);
}

static void touches_memory(bool mapped_twice)
{
    char *address;
    ze_physical_mem_handle_t physical;
    MUST(gpu_reserve(4 * MIB, &address));
    MUST(gpu_create(2 * MIB, false, &physical));
    if (mapped_twice) {
        MUST(gpu_map(address, 2 * MIB, physical));
        MUST(gpu_map(address += 2 * MIB, 2 * MIB, physical));
    }
    puts(result_word(
        zeCommandListAppendMemoryFill(new_immediate_list(), address, "a", 1, 1, NULL, 0, NULL)));
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    gpu_open(0);
    if (strcmp(argv[1], "events") == 0)
        waits_for_events();
    else if (strcmp(argv[1], "list") == 0)
        replays_a_list();
    else if (strcmp(argv[1], "kernel") == 0)
        launches_kernels();
    else
        touches_memory(strcmp(argv[1], "twice") == 0);
    return 0;
}
