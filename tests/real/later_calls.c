/* later_calls WRAPPED: starts with zeInitDrivers alone, and tries the calls that came after the
 * oldest headers. WRAPPED is 1 if the loader wraps handles. */
#include "later.h"
#include "put_kernel.h"

#include <unistd.h>

static ze_event_handle_t new_event(ze_event_pool_handle_t pool, uint32_t index)
{
    ze_event_handle_t event;
    MUST(zeEventCreate(pool, &(ze_event_desc_t){.index = index}, &event));
    return event;
}

static void start(void)
{
    struct flags_desc others = {{TYPE_INIT_DRIVERS, NULL}, ~(uint32_t)DRIVER_TYPE_GPU & 3};
    struct flags_desc gpus = {{TYPE_INIT_DRIVERS, NULL}, DRIVER_TYPE_GPU};
    uint32_t count = 0;
    MUST(LATER_CALL(zeInitDrivers, &count, NULL, &gpus));
    REQUIRE(count == 1);
    MUST(LATER_CALL(zeInitDrivers, &count, &gpu.driver, &gpus));
    MUST(zeDeviceGet(gpu.driver, &count, &gpu.device));
    count = 0;
    REQUIRE(LATER_CALL(zeInitDrivers, &count, NULL, &others) != ZE_RESULT_SUCCESS || count == 0);
    MUST(zeContextCreate(gpu.driver, &(ze_context_desc_t){0}, &gpu.context));
}

/* There is none under a loader that wraps handles, which could not take it back. */
static void use_default_context(bool is_wrapped)
{
    void *address;
    ze_context_handle_t context = LATER_CALL(zeDriverGetDefaultContext, gpu.driver);
    REQUIRE(!context == is_wrapped && context == LATER_CALL(zeDriverGetDefaultContext, gpu.driver));
    if (is_wrapped)
        return;
    MUST(zeMemAllocDevice(context, &(ze_device_mem_alloc_desc_t){0}, MIB, 0, gpu.device, &address));
    MUST(zeMemFree(context, address));
}

static void count_and_ask(void)
{
    const struct counter_event_desc desc = {.flags = COUNTER_FOR_IMMEDIATE};
    const ze_command_queue_desc_t queue = {.ordinal = 1, .flags = QUEUE_IN_ORDER};
    ze_command_list_handle_t list;
    ze_event_handle_t event;
    ze_device_handle_t device;
    ze_context_handle_t context;
    ze_bool_t is_immediate;
    uint32_t ordinal;
    char letter = 0;
    MUST(zeCommandListCreateImmediate(gpu.context, gpu.device, &queue, &list));
    MUST(LATER_CALL(zeEventCounterBasedCreate, gpu.context, gpu.device, &desc, &event));
    MUST(zeCommandListAppendMemoryFill(list, &letter, "a", 1, 1, event, 0, NULL));
    MUST(LATER_CALL(zeDeviceSynchronize, gpu.device));
    REQUIRE(letter == 'a' && zeEventQueryStatus(event) == ZE_RESULT_SUCCESS);
    MUST(LATER_CALL(zeCommandListIsImmediate, list, &is_immediate));
    MUST(LATER_CALL(zeCommandListGetDeviceHandle, list, &device));
    MUST(LATER_CALL(zeCommandListGetContextHandle, list, &context));
    MUST(LATER_CALL(zeCommandListGetOrdinal, list, &ordinal));
    REQUIRE(is_immediate && device == gpu.device && context == gpu.context && ordinal == 1);
}

/* SYCL never changes the events of a recorded launch, so this does. */
static void update_events(ze_event_pool_handle_t pool)
{
    const ze_module_desc_t source = {.inputSize = sizeof put_kernel,
                                     .pInputModule = (const uint8_t *)put_kernel};
    const struct flags_desc mutable = {.base.stype = TYPE_MUTABLE_LIST};
    ze_event_handle_t old_gate = new_event(pool, 0), old_done = new_event(pool, 1);
    ze_event_handle_t gate = new_event(pool, 2), done = new_event(pool, 3);
    ze_module_handle_t module;
    ze_kernel_handle_t kernel;
    ze_command_list_handle_t list;
    ze_command_queue_handle_t queue;
    uint64_t id;
    MUST(zeModuleCreate(gpu.context, gpu.device, &source, &module, NULL));
    MUST(zeKernelCreate(module, &(ze_kernel_desc_t){.pKernelName = "put"}, &kernel));
    MUST(zeCommandQueueCreate(gpu.context, gpu.device, &(ze_command_queue_desc_t){0}, &queue));
    MUST(zeCommandListCreate(gpu.context, gpu.device, &(ze_command_list_desc_t){.pNext = &mutable},
                             &list));
    MUST(LATER_CALL(zeCommandListGetNextCommandIdExp, list, &(struct flags_desc){0}, &id));
    MUST(zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){1, 1, 1}, old_done, 1,
                                         &old_gate));
    MUST(LATER_CALL(zeCommandListUpdateMutableCommandSignalEventExp, list, id, done));
    MUST(LATER_CALL(zeCommandListUpdateMutableCommandWaitEventsExp, list, id, 1, &gate));
    REQUIRE(LATER_CALL(zeCommandListUpdateMutableCommandSignalEventExp, list, id + 1, done) ==
            ZE_RESULT_ERROR_INVALID_ARGUMENT);
    MUST(zeCommandListClose(list));
    MUST(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
    REQUIRE(zeEventQueryStatus(done) == ZE_RESULT_NOT_READY);
    MUST(zeEventHostSignal(gate));
    MUST(zeEventHostSynchronize(done, UINT64_MAX));
    REQUIRE(zeEventQueryStatus(old_done) == ZE_RESULT_NOT_READY);
}

int main(int argc, char **argv)
{
    const ze_event_pool_desc_t desc = {.flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE, .count = 5};
    ze_event_pool_handle_t pool, owner;
    ze_event_pool_flags_t flags;
    alarm(300);
    start();
    use_default_context(argc > 1 && *argv[1] == '1');
    count_and_ask();
    MUST(zeEventPoolCreate(gpu.context, &desc, 1, &gpu.device, &pool));
    MUST(LATER_CALL(zeEventGetEventPool, new_event(pool, 4), &owner));
    MUST(LATER_CALL(zeEventPoolGetFlags, pool, &flags));
    REQUIRE(owner == pool && flags == desc.flags);
    update_events(pool);
    return 0;
}
