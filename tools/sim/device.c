/* The card, its sub-devices, and the properties that a SYCL runtime reads at start-up. */
#include "sim/sim.h"
#include "util/text.h"

enum {
    MOST_SUB_DEVICES = 2,
    INTEL = 0x8086
};

/* A handle is an element: the card, then its sub-devices. */
static char devices[1 + MOST_SUB_DEVICES];

/* Sets every member but stype and pNext, which are the caller's. */
#define SET(pointer, ...)                                                                          \
    (*(pointer) = (__typeof__(*(pointer))){(pointer)->stype, (pointer)->pNext, __VA_ARGS__})

static uint32_t index_of(ze_device_handle_t device)
{
    return (uint32_t)((char *)device - devices);
}

static uint32_t share_of(ze_device_handle_t device)
{
    return index_of(device) ? profile->sub_devices : 1;
}

static ze_result_t get(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *handles)
{
    if (sim_list(count, handles, 1))
        handles[0] = (ze_device_handle_t)devices;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_sub_devices(ze_device_handle_t device, uint32_t *count,
                                   ze_device_handle_t *handles)
{
    const uint32_t listed = sim_list(count, handles, index_of(device) ? 0 : profile->sub_devices);
    for (uint32_t i = 0; i < listed; i++)
        handles[i] = (ze_device_handle_t)&devices[1 + i];
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_properties(ze_device_handle_t device, ze_device_properties_t *properties)
{
    const uint32_t index = index_of(device);
    const bool in_cycles = properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
    SET(properties, .type = ZE_DEVICE_TYPE_GPU, .vendorId = INTEL, .deviceId = profile->device_id,
        .flags = index ? ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE : 0,
        .subdeviceId = index ? index - 1 : 0, .coreClockRate = 2400,
        .maxMemAllocSize = profile->memory / share_of(device), .maxHardwareContexts = 65536,
        .numThreadsPerEU = 8, .physicalEUSimdWidth = 16, .numEUsPerSubslice = 8,
        .numSubslicesPerSlice = 4, .numSlices = profile->cores / share_of(device) / 4,
        .timerResolution = in_cycles ? 1000000000 : 1, .timestampValidBits = 64,
        .kernelTimestampValidBits = 64, .uuid = {{0x86, 0x80, (uint8_t)index}});
    struct text name = text_over(properties->name, sizeof properties->name);
    text_puts(&name, profile->device_name);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_compute(ze_device_handle_t device,
                               ze_device_compute_properties_t *properties)
{
    SET(properties, .maxTotalGroupSize = 1024, .maxGroupSizeX = 1024, .maxGroupSizeY = 1024,
        .maxGroupSizeZ = 1024, .maxGroupCountX = UINT32_MAX, .maxGroupCountY = UINT32_MAX,
        .maxGroupCountZ = UINT32_MAX, .maxSharedLocalMemory = 128 * KIB, .numSubGroupSizes = 2,
        .subGroupSizes = {16, 32});
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_module(ze_device_handle_t device, ze_device_module_properties_t *properties)
{
    SET(properties, .spirvVersionSupported = ZE_MAKE_VERSION(1, 2), .maxArgumentsSize = 2048);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_queue_groups(ze_device_handle_t device, uint32_t *count,
                                    ze_command_queue_group_properties_t *groups)
{
    if (sim_list(count, groups, 1))
        SET(groups,
            .flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE |
                     ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY,
            .maxMemoryFillPatternSize = 128, .numQueues = 1);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_memory(ze_device_handle_t device, uint32_t *count,
                              ze_device_memory_properties_t *memories)
{
    if (sim_list(count, memories, 1))
        SET(memories, .maxBusWidth = 64, .totalSize = profile->memory / share_of(device),
            .name = "DDR");
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_memory_access(ze_device_handle_t device,
                                     ze_device_memory_access_properties_t *properties)
{
    const ze_memory_access_cap_flags_t usable =
        ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
    SET(properties, .hostAllocCapabilities = usable, .deviceAllocCapabilities = usable,
        .sharedSingleDeviceAllocCapabilities = usable);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_caches(ze_device_handle_t device, uint32_t *count,
                              ze_device_cache_properties_t *caches)
{
    if (sim_list(count, caches, 1))
        SET(caches, .cacheSize = 16 * MIB);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_images(ze_device_handle_t device, ze_device_image_properties_t *properties)
{
    SET(properties, .maxImageDims1D = 0);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t can_access_peer(ze_device_handle_t device, ze_device_handle_t peer,
                                   ze_bool_t *can)
{
    *can = true;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_status(ze_device_handle_t device)
{
    sim_lock();
    return sim_unlock(sim_device_status());
}

static ze_result_t get_timestamps(ze_device_handle_t device, uint64_t *host, uint64_t *on_device)
{
    *host = *on_device = sim_clock_ns();
    return ZE_RESULT_SUCCESS;
}

void fill_device(ze_device_dditable_t *table)
{
    table->pfnGet = get;
    table->pfnGetSubDevices = get_sub_devices;
    table->pfnGetProperties = get_properties;
    table->pfnGetComputeProperties = get_compute;
    table->pfnGetModuleProperties = get_module;
    table->pfnGetCommandQueueGroupProperties = get_queue_groups;
    table->pfnGetMemoryProperties = get_memory;
    table->pfnGetMemoryAccessProperties = get_memory_access;
    table->pfnGetCacheProperties = get_caches;
    table->pfnGetImageProperties = get_images;
    table->pfnCanAccessPeer = can_access_peer;
    table->pfnGetStatus = get_status;
    table->pfnGetGlobalTimestamps = get_timestamps;
}
