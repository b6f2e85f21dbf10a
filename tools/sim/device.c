/* The card, its sub-devices, and the properties that a SYCL runtime reads at start-up. */
#include "sim/device.h"

#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/contract/calls.h"
#include "sim/entry.h"
#include "sim/lock.h"
#include "sim/physical.h"
#include "sim/profile.h"
#include "sim/streams.h"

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

/* As PROPERTIES, for a list of one. */
#define LIST_OF_ONE(slot, type, ...)                                                               \
    ENTRY(ze_device, slot, ze_device_handle_t device, uint32_t *count, __typeof__(type) *items)    \
    {                                                                                              \
        if (sim_list(count, items, 1))                                                             \
            SET(items, __VA_ARGS__);                                                               \
        return ZE_RESULT_SUCCESS;                                                                  \
    }

#define FP_FLAGS                                                                                   \
    (ZE_DEVICE_FP_FLAG_DENORM | ZE_DEVICE_FP_FLAG_INF_NAN | ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST |   \
     ZE_DEVICE_FP_FLAG_FMA)
#define USABLE (ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC)
#define SHAREABLE (ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF | ZE_EXTERNAL_MEMORY_TYPE_FLAG_OPAQUE_FD)

/* A handle is an element: the card, then its sub-devices. */
static char devices[1 + MOST_SUB_DEVICES];

static uint32_t index_of(const void *device)
{
    return (uint32_t)((const char *)device - devices);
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

ENTRY(ze_device, Get, ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *handles)
{
    if (sim_list(count, handles, 1))
        handles[0] = (ze_device_handle_t)devices;
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_device, GetSubDevices, ze_device_handle_t device, uint32_t *count,
      ze_device_handle_t *handles)
{
    const uint32_t listed = sim_list(count, handles, index_of(device) ? 0 : profile->sub_devices);
    for (uint32_t i = 0; i < listed; i++)
        handles[i] = (ze_device_handle_t)&devices[1 + i];
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_device, GetProperties, ze_device_handle_t device, ze_device_properties_t *properties)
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
    /* A locally unique identifier is Windows' name for a card, which only WSL2 has to give. */
    ze_device_luid_ext_properties_t *luid =
        chain_find(properties->pNext, ZE_STRUCTURE_TYPE_DEVICE_LUID_EXT_PROPERTIES);
    if (luid && !profile->is_wsl)
        return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    if (luid)
        SET(luid, .luid = {{1}}, .nodeMask = 1);
    return ZE_RESULT_SUCCESS;
}

PROPERTIES(ze_device, GetComputeProperties, ze_device_compute_properties_t,
           .maxTotalGroupSize = LARGEST_GROUP, .maxGroupSizeX = LARGEST_GROUP,
           .maxGroupSizeY = LARGEST_GROUP, .maxGroupSizeZ = LARGEST_GROUP,
           .maxGroupCountX = UINT32_MAX, .maxGroupCountY = UINT32_MAX, .maxGroupCountZ = UINT32_MAX,
           .maxSharedLocalMemory = 128 * KIB, .numSubGroupSizes = 2,
           .subGroupSizes = {16, USUAL_SUB_GROUP})

PROPERTIES(ze_device, GetModuleProperties, ze_device_module_properties_t,
           .spirvVersionSupported = ZE_MAKE_VERSION(1, 2),
           .flags = ZE_DEVICE_MODULE_FLAG_FP16 | ZE_DEVICE_MODULE_FLAG_FP64 |
                    ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS,
           .fp16flags = FP_FLAGS, .fp32flags = FP_FLAGS, .fp64flags = FP_FLAGS,
           .maxArgumentsSize = 2048)

LIST_OF_ONE(GetCommandQueueGroupProperties, ze_command_queue_group_properties_t,
            .flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE |
                     ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY,
            .maxMemoryFillPatternSize = 128, .numQueues = 1)

LIST_OF_ONE(GetMemoryProperties, ze_device_memory_properties_t, .maxBusWidth = 64,
            .totalSize = profile->memory / parts_of_card(device), .name = "DDR")

PROPERTIES(ze_device, GetMemoryAccessProperties, ze_device_memory_access_properties_t,
           .hostAllocCapabilities = USABLE, .deviceAllocCapabilities = USABLE,
           .sharedSingleDeviceAllocCapabilities = USABLE)

LIST_OF_ONE(GetCacheProperties, ze_device_cache_properties_t, .cacheSize = 16 * MIB)
PROPERTIES(ze_device, GetImageProperties, ze_device_image_properties_t, .maxImageDims1D = 0)

ENTRY(ze_device, CanAccessPeer, ze_device_handle_t device, ze_device_handle_t peer, ze_bool_t *can)
{
    *can = true;
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_device, GetP2PProperties, ze_device_handle_t device, ze_device_handle_t peer,
      ze_device_p2p_properties_t *properties)
{
    SET(properties,
        .flags = ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS | ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS);
    return ZE_RESULT_SUCCESS;
}

PROPERTIES(ze_device, GetExternalMemoryProperties, ze_device_external_memory_properties_t,
           .memoryAllocationImportTypes = SHAREABLE, .memoryAllocationExportTypes = SHAREABLE)

static ze_result_t get_root(ze_device_handle_t device, ze_device_handle_t *root)
{
    *root = index_of(device) ? (ze_device_handle_t)devices : NULL;
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_device, GetStatus, ze_device_handle_t device)
{
    sim_lock();
    return sim_unlock(sim_device_status());
}

static ze_result_t synchronize(ze_device_handle_t device)
{
    sim_lock();
    return sim_unlock(streams_wait_for_kernels());
}

ENTRY(ze_device, GetGlobalTimestamps, ze_device_handle_t device, uint64_t *host,
      uint64_t *on_device)
{
    *host = *on_device = sim_clock_ns();
    return ZE_RESULT_SUCCESS;
}

PROPERTIES(ze_device, PciGetPropertiesExt, ze_pci_ext_properties_t, .address = {.bus = 3},
           .maxSpeed = {-1, -1, -1})

/* Sysman's handles are the core's. */
ENTRY(zes_device, GetProperties, zes_device_handle_t device, zes_device_properties_t *properties)
{
    SET(properties, .core.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES,
        .numSubdevices = profile->sub_devices, .vendorName = "Intel(R) Corporation");
    return ze_device_GetProperties(device, &properties->core);
}

PROPERTIES(zes_device, PciGetProperties, zes_pci_properties_t, .address = {.bus = 3},
           .maxSpeed = {-1, -1, -1})

static ze_result_t find_by_uuid(zes_driver_handle_t driver, ze_device_uuid_t uuid,
                                zes_device_handle_t *device, ze_bool_t *is_sub_device,
                                uint32_t *sub_device)
{
    *device = (zes_device_handle_t)devices;
    *is_sub_device = uuid.id[2] != 0;
    *sub_device = uuid.id[2] ? uuid.id[2] - 1U : 0;
    return ZE_RESULT_SUCCESS;
}

/* For programs that ask how much memory is free. A memory module's handle is its device's. */
ENTRY(zes_device, EnumMemoryModules, zes_device_handle_t device, uint32_t *count,
      zes_mem_handle_t *modules)
{
    if (sim_list(count, modules, 1))
        modules[0] = (zes_mem_handle_t)device;
    return ZE_RESULT_SUCCESS;
}

PROPERTIES(zes_memory, GetProperties, zes_mem_properties_t, .type = ZES_MEM_TYPE_DDR,
           .onSubdevice = index_of(handle) != 0,
           .subdeviceId = index_of(handle) ? index_of(handle) - 1 : 0,
           .location = ZES_MEM_LOC_DEVICE)

ENTRY(zes_memory, GetState, zes_mem_handle_t module, zes_mem_state_t *state)
{
    const uint64_t size = profile->memory / parts_of_card((ze_device_handle_t)module);
    sim_lock();
    SET(state, .health = ZES_MEM_HEALTH_OK, .free = subtract_to_zero(size, device_bytes),
        .size = size);
    return sim_unlock(ZE_RESULT_SUCCESS);
}

LATER(ze_device, PciGetPropertiesExt, 1, 7, get_root)
LATER(ze_device, PciGetPropertiesExt, 5, 14, synchronize)
ALSO(ze_context, GetStatus, ze_device_GetStatus)
LATER(zes_device, EnumTemperatureSensors, 5, 5, ze_device_Get)
AT(zes_driver_exp, 0, find_by_uuid)
