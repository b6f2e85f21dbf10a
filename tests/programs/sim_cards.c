/* sim_cards SCENE: the simulator's cards and tiles. */
#include "scenes.h"

static ze_device_handle_t devices[8];
static uint32_t device_count = COUNT_OF(devices);

static uint64_t offered_by(ze_device_handle_t device)
{
    ze_device_memory_properties_t memory = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES};
    MUST(zeDeviceGetMemoryProperties(device, &(uint32_t){1}, &memory));
    return memory.totalSize;
}

/* Each as BUS:MIB, or BUS.TILE:MIB for a sub-device, with its own sub-devices in brackets. */
static void show(ze_device_handle_t *handles, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        ze_device_properties_t core = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
        ze_pci_ext_properties_t pci = {.stype = ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES};
        ze_device_handle_t tiles[2];
        uint32_t tile_count = COUNT_OF(tiles);
        MUST(zeDeviceGetProperties(handles[i], &core));
        MUST(zeDevicePciGetPropertiesExt(handles[i], &pci));
        MUST(zeDeviceGetSubDevices(handles[i], &tile_count, tiles));
        printf("%s%u", i ? " " : "", pci.address.bus);
        if (core.flags & ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE)
            printf(".%u", core.subdeviceId);
        printf(":%.0f%s", (double)offered_by(handles[i]) / 0.95 / MIB, tile_count ? "(" : "");
        show(tiles, tile_count);
        printf("%s", tile_count ? ")" : "");
    }
}

static void lists(void)
{
    show(devices, device_count);
}

static void shows_offer(void)
{
    printf("%llu", (unsigned long long)offered_by(gpu.device));
}

static void shows_luid(void)
{
    ze_device_luid_ext_properties_t luid = {.stype = ZE_STRUCTURE_TYPE_DEVICE_LUID_EXT_PROPERTIES};
    const ze_result_t result =
        zeDeviceGetProperties(gpu.device, &(ze_device_properties_t){.pNext = &luid});
    printf("%s %d", result_word(result), luid.luid.id[0]);
}

/* For two devices of 64 MiB. */
static void keeps_accounts(void)
{
    ze_physical_mem_handle_t physical;
    REQUIRE(device_count == 2);
    char *first = allocate_on(devices[0], 40 * MIB);
    REQUIRE(first && allocate_on(devices[1], 40 * MIB) && !allocate_on(devices[0], 40 * MIB));
    REQUIRE(gpu_create(40 * MIB, false, &physical) == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    MUST(zeMemFree(gpu.context, first));
    REQUIRE(!allocate_on(devices[1], 40 * MIB));
    MUST(gpu_create(40 * MIB, false, &physical));
    REQUIRE(!allocate_on(devices[0], 40 * MIB));
    MUST(zePhysicalMemDestroy(gpu.context, physical));
    REQUIRE(allocate_on(devices[0], 40 * MIB));
}

static void copy_on_second(void *target, const void *source)
{
    MUST(zeCommandListAppendMemoryCopy(gpu_copy_engine(devices[1]), target, source, 1, NULL, 0,
                                       NULL));
}

static void reaches_a_peer(void)
{
    char *here = allocate_on(devices[0], MIB), *there = allocate_on(devices[1], MIB), *opened;
    char letter = 0;
    ze_bool_t can;
    ze_ipc_mem_handle_t handle;
    ze_device_handle_t owner;
    MUST(zeDeviceCanAccessPeer(devices[1], devices[0], &can));
    MUST(zeMemGetAllocProperties(gpu.context, there, &(ze_memory_allocation_properties_t){0},
                                 &owner));
    REQUIRE(can && owner == devices[1]);
    MUST(zeMemGetIpcHandle(gpu.context, here, &handle));
    if (fork() == 0) {
        MUST(zeMemOpenIpcHandle(gpu.context, devices[1], handle, 0, (void **)&opened));
        copy_on_second(opened, "a");
        _exit(0);
    }
    REQUIRE(child_passed());
    copy_on_second(there, here);
    copy_on_second(&letter, there);
    REQUIRE(letter == 'a');
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {{"list", lists},
                                          {"offered", shows_offer},
                                          {"luid", shows_luid},
                                          {"accounts", keeps_accounts},
                                          {"peers", reaches_a_peer}};
    if (zeInit(0) != ZE_RESULT_SUCCESS) {
        puts("none");
        return 0;
    }
    gpu_open(0);
    MUST(zeDeviceGet(gpu.driver, &device_count, devices));
    return play_scene(scenes, COUNT_OF(scenes), argc, argv);
}
