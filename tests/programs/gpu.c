#include "gpu.h"

#include "common/contract/calls.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct api api;
struct gpu gpu;

void fail_at(const char *file, int line, const char *condition)
{
    (void)fflush(stdout);
    (void)fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
    _Exit(99);
}

ze_context_handle_t gpu_new_context(void)
{
    const ze_context_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    ze_context_handle_t context;
    MUST(api.zeContextCreate(gpu.driver, &desc, &context));
    return context;
}

void gpu_load_drivers(void)
{
    if (api.zeInit)
        return;
    api_connect();
    MUST(api.zeInit(0));
}

void gpu_open(uint32_t driver_index)
{
    gpu_load_drivers();
    ze_driver_handle_t drivers[4];
    uint32_t count = 0;
    MUST(api.zeDriverGet(&count, NULL));
    REQUIRE(driver_index < count && count <= COUNT_OF(drivers));
    MUST(api.zeDriverGet(&count, drivers));
    gpu.driver = drivers[driver_index];
    count = 1;
    MUST(api.zeDeviceGet(gpu.driver, &count, &gpu.device));
    gpu.context = gpu_new_context();

    ze_driver_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    MUST(api.zeDriverGetProperties(gpu.driver, &properties));
    gpu.build = properties.driverVersion & 0xffff;

    void *inspect = NULL;
    api.zeDriverGetExtensionFunctionAddress(gpu.driver, SIM_INSPECT_NAME, &inspect);
    gpu.inspect = AS_FUNCTION(sim_inspect_function *, inspect);
}

struct sim_state gpu_state(void)
{
    struct sim_state state;
    REQUIRE(gpu.inspect);
    gpu.inspect(&state);
    return state;
}

size_t gpu_page_size(size_t size)
{
    size_t page;
    MUST(api.zeVirtualMemQueryPageSize(gpu.context, gpu.device, size, &page));
    return page;
}

ze_result_t gpu_reserve(size_t size, char **address)
{
    return api.zeVirtualMemReserve(gpu.context, NULL, size, (void **)address);
}

ze_result_t gpu_create(size_t size, bool on_host, ze_physical_mem_handle_t *physical)
{
    ze_physical_mem_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC,
                                   .flags = on_host ? PHYSICAL_MEMORY_ON_HOST : 0,
                                   .size = size};
    const ze_result_t result = api.zePhysicalMemCreate(gpu.context, gpu.device, &desc, physical);
    REQUIRE(desc.size == size);
    return result;
}

ze_result_t gpu_map(const char *address, size_t size, ze_physical_mem_handle_t physical)
{
    return api.zeVirtualMemMap(gpu.context, address, size, physical, 0,
                               ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE);
}

ze_command_list_handle_t gpu_copy_engine(ze_device_handle_t device)
{
    ze_command_queue_group_properties_t groups[8] = {0};
    ze_command_queue_desc_t queue = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                     .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
    uint32_t count = COUNT_OF(groups);
    ze_command_list_handle_t list;
    MUST(api.zeDeviceGetCommandQueueGroupProperties(device, &count, groups));
    while (queue.ordinal + 1 < count &&
           (groups[queue.ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE))
        queue.ordinal++;
    MUST(api.zeCommandListCreateImmediate(gpu.context, device, &queue, &list));
    return list;
}

ze_result_t gpu_cycle(size_t size)
{
    char *address;
    ze_physical_mem_handle_t physical;
    ze_result_t result = gpu_reserve(size, &address);
    if (result != ZE_RESULT_SUCCESS)
        return result;
    if ((result = gpu_create(size, false, &physical)) == ZE_RESULT_SUCCESS) {
        if ((result = gpu_map(address, size, physical)) == ZE_RESULT_SUCCESS)
            MUST(api.zeVirtualMemUnmap(gpu.context, address, size));
        MUST(api.zePhysicalMemDestroy(gpu.context, physical));
    }
    MUST(api.zeVirtualMemFree(gpu.context, address, size));
    return result;
}

const char *result_word(ze_result_t result)
{
    static struct label label;
    label = result_label(result);
    const char *error = strstr(label.chars, "ERROR_");
    return error ? error + strlen("ERROR_") : result == ZE_RESULT_SUCCESS ? "SUCCESS" : label.chars;
}

uint64_t random_below(uint64_t *state, uint64_t limit)
{
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (*state >> 33) % limit;
}
