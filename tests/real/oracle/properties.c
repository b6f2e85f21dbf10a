/* Prints all that a driver says of itself and of its devices, as lines of a name and a value. */
#include "gpu.h"
#include "later.h"

#include <stdio.h>
#include <string.h>

static const char *subject; /* begins each name */

static void show(const char *group, const char *name, uint64_t value)
{
    printf("%s.%s.%s %llu\n", subject, group, name, (unsigned long long)value);
}

#define SHOW(group, member) show(#group, #member, (uint64_t)(group).member)
#define SHOW2(group, a, b) SHOW(group, a), SHOW(group, b)
#define SHOW4(group, a, b, c, d) SHOW2(group, a, b), SHOW2(group, c, d)

static void show_driver(void)
{
    ze_driver_extension_properties_t extensions[256];
    ze_driver_memory_free_ext_properties_t freeing = {
        .stype = ZE_STRUCTURE_TYPE_DRIVER_MEMORY_FREE_EXT_PROPERTIES};
    ze_driver_properties_t driver = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES,
                                     .pNext = &freeing};
    ze_driver_ipc_properties_t ipc = {.stype = ZE_STRUCTURE_TYPE_DRIVER_IPC_PROPERTIES};
    ze_api_version_t version;
    uint32_t count = 0;
    subject = "driver";
    MUST(zeDriverGetApiVersion(gpu.driver, &version));
    MUST(zeDriverGetProperties(gpu.driver, &driver));
    MUST(zeDriverGetIpcProperties(gpu.driver, &ipc));
    show("api", "version", version);
    SHOW(driver, driverVersion), SHOW(ipc, flags), SHOW(freeing, freePolicies);
    MUST(zeDriverGetExtensionProperties(gpu.driver, &count, NULL));
    REQUIRE(count <= COUNT_OF(extensions));
    MUST(zeDriverGetExtensionProperties(gpu.driver, &count, extensions));
    for (uint32_t i = 0; i < count; i++)
        printf("%s %u\n", extensions[i].name, extensions[i].version);
}

static void show_core(ze_device_handle_t device)
{
    struct mutable_properties updates = {.base.stype = TYPE_MUTABLE_PROPERTIES};
    struct ip_version ip = {{TYPE_IP_VERSION, &updates}, 0};
    ze_eu_count_ext_t units = {ZE_STRUCTURE_TYPE_EU_COUNT_EXT, &ip, 0};
    ze_device_properties_t core = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, .pNext = &units};
    ze_pci_ext_properties_t pci = {.stype = ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES};
    MUST(zeDeviceGetProperties(device, &core));
    SHOW4(core, type, vendorId, deviceId, flags);
    SHOW4(core, subdeviceId, coreClockRate, maxMemAllocSize, maxHardwareContexts);
    SHOW4(core, maxCommandQueuePriority, numThreadsPerEU, physicalEUSimdWidth, numEUsPerSubslice);
    SHOW4(core, numSubslicesPerSlice, numSlices, timerResolution, timestampValidBits);
    SHOW(core, kernelTimestampValidBits), SHOW(units, numTotalEUs), SHOW(ip, version);
    SHOW2(updates, list_flags, command_flags);
    printf("%s.core.name %s\n", subject, core.name);
    show("pci", "result", zeDevicePciGetPropertiesExt(device, &pci));
    SHOW4(pci, address.domain, address.bus, address.device, address.function);
}

static void show_compute(ze_device_handle_t device)
{
    ze_device_compute_properties_t compute = {.stype = ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
    ze_float_atomic_ext_properties_t atomics = {.stype =
                                                    ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES};
    ze_device_module_properties_t module = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES,
                                            .pNext = &atomics};
    ze_device_image_properties_t images = {.stype = ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES};
    MUST(zeDeviceGetComputeProperties(device, &compute));
    SHOW4(compute, maxTotalGroupSize, maxGroupSizeX, maxGroupSizeY, maxGroupSizeZ);
    SHOW4(compute, maxGroupCountX, maxGroupCountY, maxGroupCountZ, maxSharedLocalMemory);
    SHOW4(compute, numSubGroupSizes, subGroupSizes[0], subGroupSizes[1], subGroupSizes[2]);
    MUST(zeDeviceGetModuleProperties(device, &module));
    SHOW4(module, spirvVersionSupported, flags, fp16flags, fp32flags);
    SHOW2(module, fp64flags, maxArgumentsSize), SHOW(module, printfBufferSize);
    SHOW2(atomics, fp16Flags, fp32Flags), SHOW(atomics, fp64Flags);
    MUST(zeDeviceGetImageProperties(device, &images));
    SHOW4(images, maxImageDims1D, maxImageDims2D, maxImageDims3D, maxImageBufferSize);
    SHOW4(images, maxImageArraySlices, maxSamplers, maxReadImageArgs, maxWriteImageArgs);
}

static void show_queues(ze_device_handle_t device)
{
    ze_command_queue_group_properties_t groups[8] = {0};
    uint32_t count = 0;
    MUST(zeDeviceGetCommandQueueGroupProperties(device, &count, NULL));
    REQUIRE(count <= COUNT_OF(groups));
    MUST(zeDeviceGetCommandQueueGroupProperties(device, &count, groups));
    for (uint32_t i = 0; i < count; i++) {
        const struct label name = label_of("queues%u", i);
        show(name.chars, "flags", groups[i].flags);
        show(name.chars, "maxMemoryFillPatternSize", groups[i].maxMemoryFillPatternSize);
        show(name.chars, "numQueues", groups[i].numQueues);
    }
}

static void show_memory(ze_device_handle_t device)
{
    ze_device_memory_properties_t memory = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES};
    ze_device_memory_access_properties_t access = {
        .stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES};
    ze_device_cache_properties_t cache = {.stype = ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES};
    ze_device_external_memory_properties_t external = {
        .stype = ZE_STRUCTURE_TYPE_DEVICE_EXTERNAL_MEMORY_PROPERTIES};
    uint32_t count = 0;
    MUST(zeDeviceGetMemoryProperties(device, &count, NULL));
    show("memory", "count", count);
    MUST(zeDeviceGetMemoryProperties(device, &(uint32_t){1}, &memory));
    SHOW4(memory, flags, maxClockRate, maxBusWidth, totalSize);
    printf("%s.memory.name %s\n", subject, memory.name);
    MUST(zeDeviceGetMemoryAccessProperties(device, &access));
    SHOW2(access, hostAllocCapabilities, deviceAllocCapabilities);
    SHOW2(access, sharedSingleDeviceAllocCapabilities, sharedCrossDeviceAllocCapabilities);
    SHOW(access, sharedSystemAllocCapabilities);
    MUST(zeDeviceGetCacheProperties(device, &(uint32_t){1}, &cache));
    SHOW2(cache, flags, cacheSize);
    MUST(zeDeviceGetExternalMemoryProperties(device, &external));
    SHOW2(external, memoryAllocationImportTypes, memoryAllocationExportTypes);
    SHOW2(external, imageImportTypes, imageExportTypes);
}

static void show_peer(ze_device_handle_t device, ze_device_handle_t other)
{
    ze_device_p2p_properties_t peer = {.stype = ZE_STRUCTURE_TYPE_DEVICE_P2P_PROPERTIES};
    ze_bool_t can;
    MUST(zeDeviceCanAccessPeer(device, other, &can));
    MUST(zeDeviceGetP2PProperties(device, other, &peer));
    show("peer", "access", can), SHOW(peer, flags);
}

static void show_device(const char *name, ze_device_handle_t device, ze_device_handle_t other)
{
    subject = name;
    show_core(device);
    show_compute(device);
    show_queues(device);
    show_memory(device);
    show_peer(device, other);
}

/* A line for each device, with what tells it from the others. */
static void show_layout(ze_device_handle_t *devices, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        ze_device_properties_t core = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
        ze_device_handle_t root = NULL;
        uint32_t parts = 0;
        MUST(zeDeviceGetProperties(devices[i], &core));
        MUST(zeDeviceGetSubDevices(devices[i], &parts, NULL));
        LATER_CALL(zeDeviceGetRootDevice, devices[i], &root);
        printf("layout.%u part %d, parts %u, root %d, %llu GiB at most\n", i,
               core.flags & ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE ? (int)core.subdeviceId : -1, parts,
               root != NULL, (unsigned long long)(core.maxMemAllocSize / GIB));
    }
}

int main(int argc, char **argv)
{
    ze_device_handle_t devices[16], parts[2];
    uint32_t count = 0, part_count = 0;
    if (zeInit(0) != ZE_RESULT_SUCCESS) {
        puts("layout none");
        return 0;
    }
    gpu_open(0);
    MUST(zeDeviceGet(gpu.driver, &count, NULL));
    REQUIRE(count <= COUNT_OF(devices));
    MUST(zeDeviceGet(gpu.driver, &count, devices));
    show_layout(devices, count);
    if (argc > 1 && strcmp(argv[1], "layout") == 0)
        return 0;
    show_driver();
    show_device("card", devices[0], devices[count - 1]);
    MUST(zeDeviceGetSubDevices(devices[0], &part_count, NULL));
    if (part_count == COUNT_OF(parts)) {
        MUST(zeDeviceGetSubDevices(devices[0], &part_count, parts));
        show_device("tile", parts[1], parts[0]);
    }
    return 0;
}
