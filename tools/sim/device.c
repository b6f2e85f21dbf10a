/* The card, its sub-devices, and the properties that a SYCL runtime reads at start-up. */
#include "sim/sim.h"

enum {
    MOST_SUB_DEVICES = 2,
    INTEL = 0x8086,
    IP_VERSION_TYPE = 0x1000f
};

/* ze_device_ip_version_ext_t, which the oldest headers lack. */
struct ip_version {
    ze_base_desc_t base;
    uint32_t version;
};

/* A handle is an element: the card, then its sub-devices. */
static char devices[1 + MOST_SUB_DEVICES];

static uint32_t index_of(ze_device_handle_t device)
{
    return (uint32_t)((char *)device - devices);
}

static uint32_t parts_of_card(ze_device_handle_t device)
{
    return index_of(device) ? profile->sub_devices : 1;
}

uint64_t device_largest_allocation(ze_device_handle_t device)
{
    return min_u64(profile->largest_allocation,
                   profile->memory / (device ? parts_of_card(device) : 1));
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
        .maxMemAllocSize = device_largest_allocation(device), .maxHardwareContexts = 65536,
        .numThreadsPerEU = 8, .physicalEUSimdWidth = 16, .numEUsPerSubslice = 8,
        .numSubslicesPerSlice = 4, .numSlices = profile->cores / parts_of_card(device) / 4,
        .timerResolution = in_cycles ? 1000000000 : 1, .timestampValidBits = 64,
        .kernelTimestampValidBits = 64, .uuid = {{0x86, 0x80, (uint8_t)index}});
    struct text name = text_over(properties->name, sizeof properties->name);
    text_puts(&name, profile->device_name);
    struct ip_version *ip = chain_find(properties->pNext, (ze_structure_type_t)IP_VERSION_TYPE);
    if (ip)
        ip->version = profile->ip_version;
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
    const ze_device_fp_flags_t rounding = ZE_DEVICE_FP_FLAG_DENORM | ZE_DEVICE_FP_FLAG_INF_NAN |
                                          ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST |
                                          ZE_DEVICE_FP_FLAG_FMA;
    SET(properties, .spirvVersionSupported = ZE_MAKE_VERSION(1, 2),
        .flags = ZE_DEVICE_MODULE_FLAG_FP16 | ZE_DEVICE_MODULE_FLAG_FP64 |
                 ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS,
        .fp16flags = rounding, .fp32flags = rounding, .fp64flags = rounding,
        .maxArgumentsSize = 2048);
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
        SET(memories, .maxBusWidth = 64, .totalSize = profile->memory / parts_of_card(device),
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

static ze_result_t get_peer_properties(ze_device_handle_t device, ze_device_handle_t peer,
                                       ze_device_p2p_properties_t *properties)
{
    SET(properties,
        .flags = ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS | ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_external_memory(ze_device_handle_t device,
                                       ze_device_external_memory_properties_t *properties)
{
    const ze_external_memory_type_flags_t kinds =
        ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF | ZE_EXTERNAL_MEMORY_TYPE_FLAG_OPAQUE_FD;
    SET(properties, .memoryAllocationImportTypes = kinds, .memoryAllocationExportTypes = kinds);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_root(ze_device_handle_t device, ze_device_handle_t *root)
{
    *root = index_of(device) ? (ze_device_handle_t)devices : NULL;
    return ZE_RESULT_SUCCESS;
}

/* Also stands for zeDeviceSynchronize: a command runs as soon as nothing holds it back. */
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

static ze_result_t get_pci(ze_device_handle_t device, ze_pci_ext_properties_t *properties)
{
    SET(properties, .address = {.bus = 3}, .maxSpeed = {-1, -1, -1});
    return ZE_RESULT_SUCCESS;
}

/* Sysman's handles are the core's. */
static ze_result_t get_sysman_properties(zes_device_handle_t device,
                                         zes_device_properties_t *properties)
{
    SET(properties, .core.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES,
        .numSubdevices = profile->sub_devices, .vendorName = "Intel(R) Corporation");
    return get_properties(device, &properties->core);
}

static ze_result_t get_sysman_pci(zes_device_handle_t device, zes_pci_properties_t *properties)
{
    SET(properties, .address = {.bus = 3}, .maxSpeed = {-1, -1, -1});
    return ZE_RESULT_SUCCESS;
}

static ze_result_t find_by_uuid(zes_driver_handle_t driver, ze_device_uuid_t uuid,
                                zes_device_handle_t *device, ze_bool_t *is_sub_device,
                                uint32_t *sub_device)
{
    *device = (zes_device_handle_t)devices;
    *is_sub_device = uuid.id[2] != 0;
    *sub_device = uuid.id[2] ? uuid.id[2] - 1U : 0;
    return ZE_RESULT_SUCCESS;
}

void fill_sysman_driver_extensions(void **table)
{
    table[0] = AS_POINTER(find_by_uuid);
}

/* For programs that ask how much memory is free. A memory module's handle is its device's. */
static ze_result_t list_memory_modules(zes_device_handle_t device, uint32_t *count,
                                       zes_mem_handle_t *modules)
{
    if (sim_list(count, modules, 1))
        modules[0] = (zes_mem_handle_t)device;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_memory_module(zes_mem_handle_t module, zes_mem_properties_t *properties)
{
    const uint32_t index = index_of((ze_device_handle_t)module);
    SET(properties, .type = ZES_MEM_TYPE_DDR, .onSubdevice = index != 0,
        .subdeviceId = index ? index - 1 : 0, .location = ZES_MEM_LOC_DEVICE);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_memory_state(zes_mem_handle_t module, zes_mem_state_t *state)
{
    const uint64_t size = profile->memory / parts_of_card((ze_device_handle_t)module);
    sim_lock();
    SET(state, .health = ZES_MEM_HEALTH_OK, .free = subtract_to_zero(size, physical_device_bytes()),
        .size = size);
    return sim_unlock(ZE_RESULT_SUCCESS);
}

void fill_sysman_device(zes_device_dditable_t *table)
{
    table->pfnEnumMemoryModules = list_memory_modules;
    table->pfnGetProperties = get_sysman_properties;
    table->pfnPciGetProperties = get_sysman_pci;
    FILL_LATER(table->pfnEnumTemperatureSensors, 5, 5, get);
}

void fill_sysman_memory(zes_memory_dditable_t *table)
{
    table->pfnGetProperties = get_memory_module;
    table->pfnGetState = get_memory_state;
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
    table->pfnGetP2PProperties = get_peer_properties;
    table->pfnGetExternalMemoryProperties = get_external_memory;
    FILL_LATER(table->pfnPciGetPropertiesExt, 1, 7, get_root);
    FILL_LATER(table->pfnPciGetPropertiesExt, 5, 14, get_status);
    table->pfnGetStatus = get_status;
    table->pfnPciGetPropertiesExt = get_pci;
    table->pfnGetGlobalTimestamps = get_timestamps;
}
