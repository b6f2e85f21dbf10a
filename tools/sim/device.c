/* The figures are those that Intel's driver gives for each card; a test compares them. */
#include "sim/device.h"

#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/contract/calls.h"
#include "sim/cards.h"
#include "sim/entry.h"
#include "sim/later_api.h"
#include "sim/profile.h"
#include "sim/streams.h"

enum {
    INTEL = 0x8086,
    FIRST_BUS = 3,
    CORES_IN_SLICE = 4
};

#define FP_FLAGS                                                                                   \
    (ZE_DEVICE_FP_FLAG_DENORM | ZE_DEVICE_FP_FLAG_INF_NAN | ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST |   \
     ZE_DEVICE_FP_FLAG_ROUND_TO_ZERO | ZE_DEVICE_FP_FLAG_ROUND_TO_INF | ZE_DEVICE_FP_FLAG_FMA)
#define FP_ATOMICS                                                                                 \
    (ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_LOAD_STORE | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD |    \
     ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_MIN_MAX | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_LOAD_STORE | \
     ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_ADD | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_MIN_MAX)
#define USABLE (ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC)
#define SHAREABLE (ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF | ZE_EXTERNAL_MEMORY_TYPE_FLAG_OPAQUE_FD)

ENTRY(ze_device, Get, ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *handles)
{
    cards_list(count, handles);
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_device, GetSubDevices, ze_device_handle_t handle, uint32_t *count,
      ze_device_handle_t *handles)
{
    const struct device *device = device_of(handle);
    for (uint32_t i = sim_list(count, handles, device->child_count); i--;)
        handles[i] = (ze_device_handle_t)&device->children[i];
    return ZE_RESULT_SUCCESS;
}

ze_device_uuid_t device_uuid(ze_device_handle_t handle)
{
    const struct device *device = device_of(handle);
    const bool is_whole = device->tile_count == profile->card->tiles;
    return (ze_device_uuid_t){
        {INTEL & 0xff,
         INTEL >> 8, [UUID_TILE_BYTE] = (uint8_t)(is_whole ? 0 : device->first_tile + 1),
         [UUID_CARD_BYTE] = (uint8_t)device->card}};
}

uint32_t device_pci_bus(ze_device_handle_t device)
{
    return FIRST_BUS + device_of(device)->card;
}

static ze_result_t fill_chain(void *chain, uint32_t cores)
{
    const struct card *card = profile->card;
    struct ip_version *ip = chain_find(chain, TYPE_IP_VERSION);
    if (ip)
        ip->version = card->ip_version;
    ze_eu_count_ext_t *units = chain_find(chain, ZE_STRUCTURE_TYPE_EU_COUNT_EXT);
    if (units)
        units->numTotalEUs = cores * card->units_in_core;
    struct mutable_properties *updates = chain_find(chain, TYPE_MUTABLE_PROPERTIES);
    if (updates)
        *updates = (struct mutable_properties){updates->base, 0, card->updates};
    /* A locally unique identifier is Windows' name for a card, which only WSL2 has to give. */
    const bool wants_luid = chain_find(chain, ZE_STRUCTURE_TYPE_DEVICE_LUID_EXT_PROPERTIES);
    return wants_luid && !profile->is_wsl ? ZE_RESULT_ERROR_UNSUPPORTED_FEATURE : ZE_RESULT_SUCCESS;
}

ze_result_t device_properties(ze_device_handle_t handle, ze_device_properties_t *properties)
{
    const struct device *device = device_of(handle);
    const struct card *card = profile->card;
    const uint32_t cores = card->cores_in_tile * device->tile_count;
    const bool in_cycles = properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
    SET(properties, .type = ZE_DEVICE_TYPE_GPU, .vendorId = INTEL, .deviceId = card->device_id,
        .flags = device->parent ? ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE : 0,
        .subdeviceId = device->parent ? device->first_tile : 0, .coreClockRate = 2400,
        .maxMemAllocSize = cards_largest_allocation(handle), .maxHardwareContexts = 65536,
        .numThreadsPerEU = 8, .physicalEUSimdWidth = card->least_sub_group,
        .numEUsPerSubslice = card->units_in_core, .numSubslicesPerSlice = CORES_IN_SLICE,
        .numSlices = cores / CORES_IN_SLICE, .timerResolution = in_cycles ? 1000000000 : 1,
        .timestampValidBits = 64, .kernelTimestampValidBits = 64, .uuid = device_uuid(handle));
    struct text name = text_over(properties->name, sizeof properties->name);
    text_puts(&name, profile->device_name);
    ze_device_luid_ext_properties_t *luid =
        chain_find(properties->pNext, ZE_STRUCTURE_TYPE_DEVICE_LUID_EXT_PROPERTIES);
    if (luid && profile->is_wsl)
        SET(luid, .luid = {{(uint8_t)(1 + device->card)}}, .nodeMask = 1);
    return fill_chain(properties->pNext, cores);
}

ENTRY(ze_device, GetComputeProperties, ze_device_handle_t device,
      ze_device_compute_properties_t *properties)
{
    SET(properties, .maxTotalGroupSize = LARGEST_GROUP, .maxGroupSizeX = LARGEST_GROUP,
        .maxGroupSizeY = LARGEST_GROUP, .maxGroupSizeZ = LARGEST_GROUP,
        .maxGroupCountX = UINT32_MAX, .maxGroupCountY = UINT32_MAX, .maxGroupCountZ = UINT32_MAX,
        .maxSharedLocalMemory = profile->card->local_memory);
    for (uint32_t size = profile->card->least_sub_group; size <= USUAL_SUB_GROUP; size *= 2)
        properties->subGroupSizes[properties->numSubGroupSizes++] = size;
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_device, GetModuleProperties, ze_device_handle_t device,
      ze_device_module_properties_t *properties)
{
    const bool has_doubles = profile->card->has_doubles;
    const ze_device_fp_flags_t exact = FP_FLAGS | ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT;
    SET(properties, .spirvVersionSupported = ZE_MAKE_VERSION(1, 2),
        .flags = ZE_DEVICE_MODULE_FLAG_FP16 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS |
                 (has_doubles ? ZE_DEVICE_MODULE_FLAG_FP64 : 0),
        .fp16flags = FP_FLAGS, .fp32flags = has_doubles ? exact : FP_FLAGS,
        .fp64flags = has_doubles ? exact : 0, .maxArgumentsSize = 2048,
        .printfBufferSize = 4 * MIB);
    ze_float_atomic_ext_properties_t *atomics =
        chain_find(properties->pNext, ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES);
    if (atomics)
        SET(atomics, .fp32Flags = FP_ATOMICS, .fp64Flags = FP_ATOMICS);
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_device, GetCommandQueueGroupProperties, ze_device_handle_t device, uint32_t *count,
      ze_command_queue_group_properties_t *groups)
{
    const uint32_t listed = sim_list(count, groups, QUEUE_GROUP_COUNT);
    if (listed > 0)
        SET(&groups[0],
            .flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE |
                     ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY |
                     ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS,
            .maxMemoryFillPatternSize = SIZE_MAX, .numQueues = 1);
    if (listed > 1)
        SET(&groups[1], .flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY,
            .maxMemoryFillPatternSize = profile->card->copy_engine_pattern, .numQueues = 1);
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_device, GetMemoryProperties, ze_device_handle_t device, uint32_t *count,
      ze_device_memory_properties_t *properties)
{
    if (!sim_list(count, properties, 1))
        return ZE_RESULT_SUCCESS;
    SET(properties, .maxBusWidth = 64, .totalSize = cards_offered_memory(device), .name = "DDR");
    ze_device_memory_ext_properties_t *more =
        chain_find(properties->pNext, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_EXT_PROPERTIES);
    if (more)
        SET(more, .type = ZE_DEVICE_MEMORY_EXT_TYPE_DDR,
            .physicalSize = profile->card->tells_whole_size ? cards_memory(device) : 0);
    return ZE_RESULT_SUCCESS;
}

PROPERTIES(ze_device, GetMemoryAccessProperties, ze_device_memory_access_properties_t,
           .hostAllocCapabilities = profile->card->has_host_atomics ? USABLE
                                                                    : ZE_MEMORY_ACCESS_CAP_FLAG_RW,
           .deviceAllocCapabilities = USABLE, .sharedSingleDeviceAllocCapabilities = USABLE)

ENTRY(ze_device, GetCacheProperties, ze_device_handle_t device, uint32_t *count,
      ze_device_cache_properties_t *properties)
{
    if (sim_list(count, properties, 1))
        SET(properties, .cacheSize = 16 * MIB);
    return ZE_RESULT_SUCCESS;
}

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
        .flags = ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS |
                 (cards_are_same(device, peer) ? ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS : 0));
    return ZE_RESULT_SUCCESS;
}

PROPERTIES(ze_device, GetExternalMemoryProperties, ze_device_external_memory_properties_t,
           .memoryAllocationImportTypes = SHAREABLE, .memoryAllocationExportTypes = SHAREABLE)

static ze_result_t get_root(ze_device_handle_t device, ze_device_handle_t *root)
{
    *root = (ze_device_handle_t)device_of(device)->parent;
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
    return sim_unlock(streams_wait_for_card(device));
}

ENTRY(ze_device, GetGlobalTimestamps, ze_device_handle_t device, uint64_t *host,
      uint64_t *on_device)
{
    *host = *on_device = sim_clock_ns();
    return ZE_RESULT_SUCCESS;
}

PROPERTIES(ze_device, PciGetPropertiesExt, ze_pci_ext_properties_t,
           .address = {.bus = device_pci_bus(handle)}, .maxSpeed = {-1, -1, -1})

ALSO(ze_device, GetProperties, device_properties)
LATER(ze_device, PciGetPropertiesExt, 1, 7, get_root)
LATER(ze_device, PciGetPropertiesExt, 5, 14, synchronize)
ALSO(ze_context, GetStatus, ze_device_GetStatus)
ALSO(ze_fabric_vertex_exp, GetSubVerticesExp, ze_device_GetSubDevices)
