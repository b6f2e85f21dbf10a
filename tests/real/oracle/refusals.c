/* refusals MODULE...: prints what a driver answers to launches at and beyond the limits, to each of
 * the modules of limits.cl, and to the misuse of events and lists. */
#include "gpu.h"
#include "later.h"

#include <stdio.h>
#include <string.h>

static const ze_group_count_t one_group = {1, 1, 1};
static void *buffer;

static bool show(const char *subject, const char *step, ze_result_t result)
{
    printf("%s.%s %s\n", subject, step, result_word(result));
    return result == ZE_RESULT_SUCCESS;
}

static ze_command_list_handle_t recorded_list(ze_command_list_flags_t flags, const void *chain)
{
    const ze_command_list_desc_t desc = {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, chain, 0, flags};
    ze_command_list_handle_t list;
    MUST(zeCommandListCreate(gpu.context, gpu.device, &desc, &list));
    return list;
}

static ze_result_t launch(ze_kernel_handle_t kernel, size_t local_bytes)
{
    MUST(zeKernelSetArgumentValue(kernel, 0, sizeof buffer, &buffer));
    MUST(zeKernelSetArgumentValue(kernel, 1, local_bytes, NULL));
    return zeCommandListAppendLaunchKernel(recorded_list(0, NULL), kernel, &one_group, NULL, 0,
                                           NULL);
}

static void try_kernel(const char *subject, ze_kernel_handle_t kernel)
{
    static const uint32_t groups[][3] = {{4096, 1, 1}, {64, 32, 1}, {0, 1, 1},
                                         {1024, 1, 1}, {32, 2, 1},  {64, 1, 1}};
    static const size_t local_kib[] = {1, 32, 33, 64, 65, 128, 129, 200};
    char attributes[256] = "", *place = attributes;
    uint32_t size = sizeof attributes;
    ze_kernel_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
    MUST(zeKernelGetProperties(kernel, &properties));
    MUST(zeKernelGetSourceAttributes(kernel, &size, &place));
    printf("%s.attributes (%s)\n", subject, attributes);
    printf("%s.requires %u %u, %u bytes\n", subject, properties.requiredGroupSizeX,
           properties.requiredSubgroupSize, properties.localMemSize);
    show(subject, "as-created", launch(kernel, 4));
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        show(subject, LABEL("group-%ux%u", groups[i][0], groups[i][1]),
             zeKernelSetGroupSize(kernel, groups[i][0], groups[i][1], groups[i][2]));
    for (size_t i = 0; i < COUNT_OF(local_kib); i++)
        show(subject, LABEL("local-%zuK", local_kib[i]), launch(kernel, local_kib[i] * KIB));
    show(subject, "third-argument", zeKernelSetArgumentValue(kernel, 2, sizeof size, &size));
    show(subject, "group-with-arguments",
         LATER_CALL(zeCommandListAppendLaunchKernelWithArguments, recorded_list(0, NULL), kernel,
                    one_group, (struct group_size){{2048, 1, 1}}, (void *[]){&buffer, &(size_t){4}},
                    NULL, NULL, 0, NULL));
}

static void try_module(const char *path)
{
    static uint8_t bytes[1 << 16];
    FILE *file = fopen(path, "rb");
    REQUIRE(file);
    const ze_module_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                                   .inputSize = fread(bytes, 1, sizeof bytes, file),
                                   .pInputModule = bytes};
    (void)fclose(file);
    const char *subject = path_base(path);
    ze_module_handle_t module;
    ze_kernel_handle_t kernel;
    ze_kernel_desc_t name = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = "plain"};
    if (!show(subject, "module", zeModuleCreate(gpu.context, gpu.device, &desc, &module, NULL)))
        return;
    show(subject, "other-kernel", zeKernelCreate(module, &name, &kernel));
    name.pKernelName = "special";
    if (show(subject, "kernel", zeKernelCreate(module, &name, &kernel)))
        try_kernel(subject, kernel);
}

static ze_result_t fill(ze_command_list_handle_t list, ze_event_handle_t signal)
{
    return zeCommandListAppendMemoryFill(list, buffer, "a", 1, 64, signal, 0, NULL);
}

static void try_event(const char *subject, const void *chain)
{
    const ze_event_pool_desc_t desc = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, chain,
                                       ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1};
    ze_event_pool_handle_t pool;
    ze_event_handle_t event;
    ze_ipc_event_pool_handle_t name;
    MUST(zeEventPoolCreate(gpu.context, &desc, 1, &gpu.device, &pool));
    show(subject, "ipc-without-flag", zeEventPoolGetIpcHandle(pool, &name));
    show(subject, "beyond-pool", zeEventCreate(pool, &(ze_event_desc_t){.index = 1}, &event));
    MUST(zeEventCreate(pool, &(ze_event_desc_t){.index = 0}, &event));
    show(subject, "new", zeEventQueryStatus(event));
    show(subject, "host-signal", zeEventHostSignal(event));
    show(subject, "host-reset", zeEventHostReset(event));
    show(subject, "reset",
         zeCommandListAppendEventReset(recorded_list(LIST_IN_ORDER, NULL), event));
    show(subject, "wait", zeCommandListAppendWaitOnEvents(recorded_list(0, NULL), 1, &event));
    show(subject, "wait-in-order",
         zeCommandListAppendWaitOnEvents(recorded_list(LIST_IN_ORDER, NULL), 1, &event));
    show(subject, "out-of-order", fill(recorded_list(0, NULL), event));
    show(subject, "in-order", fill(recorded_list(LIST_IN_ORDER, NULL), event));
    show(subject, "recorded", zeEventQueryStatus(event));
}

static void try_lists(void)
{
    const struct flags_desc mutable = {.base.stype = TYPE_MUTABLE_LIST};
    const ze_command_list_desc_t third_group = {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, NULL, 2, 0};
    ze_command_list_handle_t list = recorded_list(0, &mutable);
    uint64_t id;
    show("list", "id",
         LATER_CALL(zeCommandListGetNextCommandIdExp, list, &(struct flags_desc){0}, &id));
    show("list", "synchronize-recorded", LATER_CALL(zeCommandListHostSynchronize, list, 0));
    show("list", "system-barrier", zeContextSystemBarrier(gpu.context, gpu.device));
    show("list", "ranges-barrier",
         zeCommandListAppendMemoryRangesBarrier(list, 1, &(size_t){4}, &(const void *){buffer},
                                                NULL, 0, NULL));
    show("list", "third-group", zeCommandListCreate(gpu.context, gpu.device, &third_group, &list));
}

static void try_sizes(void)
{
    ze_device_memory_properties_t memory = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES};
    const ze_relaxed_allocation_limits_exp_desc_t relaxed = {
        ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, NULL,
        ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
    const ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
                                             .pNext = &relaxed};
    const ze_host_mem_alloc_desc_t host = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    void *address;
    MUST(zeDeviceGetMemoryProperties(gpu.device, &(uint32_t){1}, &memory));
    const size_t size = memory.totalSize / 10 * 11; /* more than the whole card */
    show("size", "device", zeMemAllocDevice(gpu.context, &desc, size, 0, gpu.device, &address));
    show("size", "shared",
         zeMemAllocShared(gpu.context, &desc, &host, size, 0, gpu.device, &address));
}

int main(int argc, char **argv)
{
    gpu_open(0);
    MUST(zeMemAllocDevice(gpu.context, &(ze_device_mem_alloc_desc_t){0}, MIB, 0, gpu.device,
                          &buffer));
    for (int i = 1; i < argc; i++)
        try_module(argv[i]);
    try_event("event", NULL);
    try_event("immediate-counter",
              &(struct flags_desc){{TYPE_COUNTER_POOL, NULL}, COUNTER_FOR_IMMEDIATE});
    try_event("recorded-counter",
              &(struct flags_desc){{TYPE_COUNTER_POOL, NULL}, COUNTER_FOR_RECORDED});
    try_lists();
    try_sizes();
    return 0;
}
