/* The steps in which `play` touches bytes, and makes ordinary allocations.
 *   put ADDRESS LETTER      see ADDRESS               through the copy engine
 *   alloc device|shared|host SIZE [relaxed]           and frees it again
 *   mem-free ADDRESS [ext] */
#include "play.h"

#include <stdio.h>
#include <string.h>

enum {
    CHUNK = 4096
};

static const ze_host_mem_alloc_desc_t host_desc = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
static ze_command_list_handle_t list;
static char *staging;

/* Intel's driver copies with a kernel, unless the queue is the copy engine's. */
static void open_copy_engine(void)
{
    ze_command_queue_group_properties_t groups[8] = {0};
    ze_command_queue_desc_t queue = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                     .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
    uint32_t count = COUNT_OF(groups);
    if (list)
        return;
    MUST(api.zeDeviceGetCommandQueueGroupProperties(gpu.device, &count, groups));
    while (queue.ordinal + 1 < count &&
           (groups[queue.ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE))
        queue.ordinal++;
    MUST(api.zeCommandListCreateImmediate(gpu.context, gpu.device, &queue, &list));
    MUST(api.zeMemAllocHost(gpu.context, &host_desc, CHUNK, CHUNK, (void **)&staging));
}

static void put(char **words)
{
    open_copy_engine();
    memset(staging, *words[1], CHUNK);
    MUST(api.zeCommandListAppendMemoryCopy(list, play_address(words[0]), staging, CHUNK, NULL, 0,
                                           NULL));
}

static void see(char **words)
{
    open_copy_engine();
    memset(staging, '?', CHUNK);
    api.zeCommandListAppendMemoryCopy(list, staging, play_address(words[0]), CHUNK, NULL, 0, NULL);
    printf("see %c\n", *staging ? *staging : '0');
}

static void allocate(char **words)
{
    const ze_relaxed_allocation_limits_exp_desc_t relaxed = {
        .stype = ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
        .flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
    const ze_device_mem_alloc_desc_t on_device = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
                                                  .pNext = words[2] ? &relaxed : NULL};
    const ze_host_mem_alloc_desc_t on_host = {.stype = host_desc.stype, .pNext = on_device.pNext};
    const size_t size = play_size(words[1]);
    void *address;
    const ze_result_t result =
        *words[0] == 'd'
            ? api.zeMemAllocDevice(gpu.context, &on_device, size, 0, gpu.device, &address)
        : *words[0] == 'h' ? api.zeMemAllocHost(gpu.context, &on_host, size, 0, &address)
                           : api.zeMemAllocShared(gpu.context, &on_device, &host_desc, size, 0,
                                                  gpu.device, &address);
    play_show("alloc", result, 0);
    if (result == ZE_RESULT_SUCCESS)
        MUST(api.zeMemFree(gpu.context, address));
}

static void free_memory(char **words)
{
    const ze_memory_free_ext_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_MEMORY_FREE_EXT_DESC};
    void *address = play_address(words[0]);
    play_show("mem-free",
              words[1] ? api.zeMemFreeExt(gpu.context, &desc, address)
                       : api.zeMemFree(gpu.context, address),
              0);
}

const struct step memory_steps[] = {
    {"put", put}, {"see", see}, {"alloc", allocate}, {"mem-free", free_memory}, {NULL, NULL}};
