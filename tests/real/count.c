/* count STEP...: makes calls on Intel's driver, and prints the kernel's count in MiB.
 *   device MIB, host MIB   allocates, and makes it resident
 *   map MIB                reserves, creates and maps
 *   free                   frees the last allocation
 *   export, import         writes its IPC handle to the file `handle`; opens that
 *   show                   each card's PCI address, its memory, and host RAM, for this process
 *   wait                   prints "waiting", and reads a line
 * count of PID BUS: prints the same of that process and card, with no driver. */
#include "gpu.h"

#include "common/base/kernel_count.h"

#include <errno.h>
#include <stdio.h>

static void show(pid_t process, struct pci_address card)
{
    struct kernel_count count;
    errno = EDOM;
    const bool is_known = kernel_count_read(process, card, &count);
    REQUIRE(errno == EDOM);
    printf("%02x:%02x ", card.bus, card.device);
    if (is_known)
        printf("%" PRIu64 " %" PRIu64 "\n", count.on_card >> 20, count.in_host_ram >> 20);
    else
        puts("none");
}

static void show_each_card(void)
{
    ze_device_handle_t devices[8];
    uint32_t count = COUNT_OF(devices);
    MUST(api.zeDeviceGet(gpu.driver, &count, devices));
    for (uint32_t i = 0; i < count; i++) {
        ze_pci_ext_properties_t pci = {.stype = ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES};
        MUST(zeDevicePciGetPropertiesExt(devices[i], &pci));
        const ze_pci_address_ext_t at = pci.address;
        show(0, (struct pci_address){at.domain, at.bus, at.device, at.function});
    }
}

static void say(const char *call, ze_result_t result)
{
    if (result != ZE_RESULT_SUCCESS)
        printf("%s %s\n", call, result_word(result));
}

static void take(const char *kind, size_t size, void **last)
{
    if (strcmp(kind, "host") == 0) {
        MUST(api.zeMemAllocHost(gpu.context, &(ze_host_mem_alloc_desc_t){0}, size, 0, last));
    } else if (strcmp(kind, "device") == 0) {
        const ze_result_t result = api.zeMemAllocDevice(
            gpu.context, &(ze_device_mem_alloc_desc_t){0}, size, 0, gpu.device, last);
        say("allocate", result);
        if (result == ZE_RESULT_SUCCESS)
            say("resident", api.zeContextMakeMemoryResident(gpu.context, gpu.device, *last, size));
    } else {
        char *address;
        ze_physical_mem_handle_t physical;
        MUST(gpu_reserve(size, &address));
        const ze_result_t result = gpu_create(size, false, &physical);
        say("create", result);
        if (result == ZE_RESULT_SUCCESS)
            say("map", gpu_map(address, size, physical));
    }
}

static void share(bool exports, void **last)
{
    ze_ipc_mem_handle_t handle;
    FILE *file = fopen("handle", exports ? "we" : "re");
    REQUIRE(file);
    if (exports) {
        MUST(api.zeMemGetIpcHandle(gpu.context, *last, &handle));
        REQUIRE(fwrite(&handle, sizeof handle, 1, file) == 1);
    } else {
        REQUIRE(fread(&handle, sizeof handle, 1, file) == 1);
        MUST(api.zeMemOpenIpcHandle(gpu.context, gpu.device, handle, 0, last));
    }
    REQUIRE(fclose(file) == 0);
}

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "of") == 0) {
        show((pid_t)strtol(argv[2], NULL, 10),
             (struct pci_address){.bus = (uint32_t)strtoul(argv[3], NULL, 16)});
        return 0;
    }
    gpu_open(0);
    void *last = NULL;
    for (char **word = argv + 1; *word; word++) {
        if (strcmp(*word, "show") == 0) {
            show_each_card();
        } else if (strcmp(*word, "free") == 0) {
            MUST(api.zeMemFree(gpu.context, last));
        } else if (strcmp(*word, "export") == 0 || strcmp(*word, "import") == 0) {
            share(**word == 'e', &last);
        } else if (strcmp(*word, "wait") == 0) {
            REQUIRE(puts("waiting") >= 0 && fflush(stdout) == 0);
            (void)getchar();
        } else {
            REQUIRE(word[1]);
            take(word[0], strtoull(word[1], NULL, 10) << 20, &last);
            word++;
        }
    }
}
