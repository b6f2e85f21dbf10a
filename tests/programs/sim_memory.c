/* sim_memory SCENE [WORDS]: where the simulator puts memory, how it shares it, and who may touch
 * it.
 */
#include "scenes.h"

static const char *words;

static void shows_alignment(void)
{
    static const size_t cases[][2] = {{MIB, 0}, {2 * MIB - 1, 0}, {5 * MIB, 0}, {5 * MIB, 2 * MIB}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        void *address;
        MUST(zeMemAllocDevice(gpu.context, &(ze_device_mem_alloc_desc_t){0}, cases[i][0],
                              cases[i][1], gpu.device, &address));
        printf("%d", (uintptr_t)address % (2 * MIB) == 0);
    }
}

static void reserves_at_a_hint(void)
{
    char *const hint = (char *)(1ULL << 44), *address;
    for (int i = 0; i < 2; i++) {
        MUST(zeVirtualMemReserve(gpu.context, hint - SMALL_PAGE, 4 * MIB, (void **)&address));
        printf("%d", address == hint);
    }
}

static void shares_an_allocation(void)
{
    const size_t size = 100000, at = 90000;
    ze_external_memory_export_fd_t export = {.stype = ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD};
    ze_memory_allocation_properties_t properties = {
        .stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES, .pNext = &export};
    ze_ipc_mem_handle_t handle;
    char *own = allocate_on(gpu.device, size), *opened, *imported, *passed;
    own[at] = 'a';
    MUST(zeMemGetIpcHandle(gpu.context, own, &handle));
    MUST(zeMemGetAllocProperties(gpu.context, own, &properties, NULL));
    if (fork() == 0) {
        const ze_external_memory_import_fd_t import = {
            .stype = ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD, .fd = export.fd};
        MUST(zeMemOpenIpcHandle(gpu.context, gpu.device, handle, 0, (void **)&opened));
        MUST(zeMemAllocDevice(gpu.context, &(ze_device_mem_alloc_desc_t){.pNext = &import}, size, 0,
                              gpu.device, (void **)&imported));
        /* As oneCCL does, this keeps only the handle's descriptor. */
        memset(handle.data + sizeof(int), 0, sizeof handle.data - sizeof(int));
        MUST(zeMemOpenIpcHandle(gpu.context, gpu.device, handle, 0, (void **)&passed));
        passed[at + 3] = 'd';
        opened[at + 1] = (char)(opened[at] + 1);
        imported[at + 2] = (char)(imported[at + 1] + 1);
        _exit(zeMemCloseIpcHandle(gpu.context, opened) != ZE_RESULT_SUCCESS);
    }
    REQUIRE(child_passed() && strcmp(own + at, "abcd") == 0);
}

static void set_access(const char *address, size_t size, ze_memory_access_attribute_t access)
{
    MUST(zeVirtualMemSetAccessAttribute(gpu.context, address, size, access));
}

__attribute__((noinline)) static char *freed_allocation(void)
{
    char *address = allocate_on(gpu.device, 256 * MIB);
    MUST(zeMemFree(gpu.context, address));
    return address + MIB;
}

/* Prints the result, and the first address that the copy may not touch. */
static void copies(void)
{
    static char host[4 * MIB];
    char *address;
    ze_physical_mem_handle_t physical;
    MUST(gpu_reserve(4 * MIB, &address));
    MUST(gpu_create(2 * MIB, false, &physical));
    MUST(gpu_map(address, 2 * MIB, physical));
    if (strstr(words, " read-only"))
        set_access(address, 2 * MIB, ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY);
    if (strstr(words, "before-read-only"))
        set_access(address + MIB, MIB, ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY);
    if (strstr(words, "after-read-only")) {
        set_access(address, MIB, ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY);
        address += MIB;
    }
    if (strstr(words, "undone"))
        set_access(address, 2 * MIB, ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE);
    if (strstr(words, "freed"))
        address = freed_allocation();
    const size_t size = strstr(words, "overrun") ? 3 * MIB : 1;
    const bool reads = starts_with(words, "read ");
    const ze_result_t result =
        zeCommandListAppendMemoryCopy(gpu_copy_engine(gpu.device), reads ? host : address,
                                      reads ? address : host, size, NULL, 0, NULL);
    printf("%s %p", result_word(result), (void *)(address + (size > 1 ? 2 * MIB : 0)));
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {{"alignment", shows_alignment},
                                          {"hint", reserves_at_a_hint},
                                          {"ipc", shares_an_allocation},
                                          {"copy", copies}};
    words = argv[argc - 1];
    gpu_open(0);
    return play_scene(scenes, COUNT_OF(scenes), argc, argv);
}
