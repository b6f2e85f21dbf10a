load ../helpers
load ../checks

bare() {
    ZEALIGN_SIM=$1 run -0 "$T/play" "$2"
}

@test "page sizes on each profile" {
    for profile in "${PROFILES[@]}"; do
        bare "$profile" "query 0; query 1; query 2097151; query 2M; query 8G; query 12G"
        huge=$([[ $profile == pvc* ]] && echo 8589934592 || echo 2097152)
        same "$(cut -d' ' -f3 <<<"$output" | xargs)" "65536 65536 65536 2097152 $huge 2097152"
    done
}

@test "each profile answers as the release that it is" {
    for pair in dg2-2024:24.35 bmg-2025:25.18 bmg-26.22:26.22 bmg:26.27; do
        ZEALIGN_SIM=${pair%:*} check_answers "${pair#*:}"
    done
}

@test "a Max 1550 differs from an Arc only in its pages" {
    sed '/^pages:/,/^$/d' "$ROOT/tests/drivers.txt" >drivers.txt
    ZEALIGN_SIM=pvc ANSWERS=drivers.txt check_answers 26.27
    ZEALIGN_SIM=pvc-25.18 ANSWERS=drivers.txt check_answers 25.18
}

@test "under WSL2 the page size steps up and down" {
    bare wsl "create p 3840K; create p 5M; query 2M; query 3M; query 4M; query 17M"
    same "$(cut -d' ' -f2- <<<"$output" | xargs)" \
        "UNSUPPORTED_SIZE SUCCESS SUCCESS 2097152 SUCCESS 65536 SUCCESS 2097152 SUCCESS 2097152"
}

page_of_4m() {
    env "$@" "$T/play" "query 4M" | cut -d' ' -f3
}

@test "the driver's switch needs NEOReadDebugKeys, and its first spelling decides" {
    local key=AlignLocalMemoryVaTo2MB
    same "$(page_of_4m $key=0)" 2097152
    same "$(page_of_4m NEOReadDebugKeys=0 $key=0)" 2097152
    export NEOReadDebugKeys=1
    same "$(page_of_4m)" 2097152
    for prefix in NEO_L0_ NEO_ ""; do
        same "$(page_of_4m "$prefix$key=0")" 65536
    done
    same "$(page_of_4m NEO_L0_$key=1 NEO_$key=0)" 2097152
    same "$(page_of_4m NEO_$key=0 $key=1)" 65536
    same "$(page_of_4m SIM_DROPS_KEY=1 $key=0)" 2097152
}

@test "the driver's config file stands in for the environment" {
    local key=AlignLocalMemoryVaTo2MB
    printf '%s = 0 0\n' $key >neo.config
    same "$(page_of_4m NEOReadDebugKeys=1 $key=0)" 2097152
    printf ' %s = 0\r\n' $key >>neo.config
    same "$(page_of_4m NEOReadDebugKeys=1) $(page_of_4m)" "65536 2097152"
    touch igdrcl.config
    same "$(page_of_4m NEOReadDebugKeys=1)" 2097152
}

@test "the switch cures odd sizes, but not 8 GiB on a Max, and one access change loses two maps" {
    local two="reserve r 4M; create p 2M; create q 1M; map r 2M p; map r+2M 1M q; put r a; set r 3M 2; see r"
    bare bmg "$two"
    has "$output" "see a"
    export NEOReadDebugKeys=1 AlignLocalMemoryVaTo2MB=0
    for profile in "${PROFILES[@]}"; do
        bare "$profile" "cycle $ROUNDED"
        same "$output" "cycle SUCCESS"
    done
    bare pvc "query 8G"
    same "$output" "query SUCCESS 8589934592"
    ZEALIGN_SIM=bmg run "$T/play" "$two"
    lacks "$output" "see a"
}

@test "an ordinary device allocation has a 2 MiB address, but under the switch only if it asks" {
    build_app -xc - -xnone <<'END'
#include "gpu.h"
#include <stdio.h>
static void show(size_t size, size_t alignment) {
    void *address;
    MUST(zeMemAllocDevice(gpu.context, &(ze_device_mem_alloc_desc_t){0}, size, alignment, gpu.device, &address));
    printf("%d", (uintptr_t)address % (2 * MIB) == 0);
}
int main(void) {
    gpu_open(0);
    show(MIB, 0), show(2 * MIB - 1, 0), show(5 * MIB, 0), show(5 * MIB, 2 * MIB);
}
END
    same "$(./app) $(NEOReadDebugKeys=1 AlignLocalMemoryVaTo2MB=0 ./app)" "0111 0001"
}

@test "from 24.45 a reservation starts at its hint, rounded up to 2 MiB, if that range is free" {
    build_app -xc - -xnone <<'END'
#include "gpu.h"
#include <stdio.h>
int main(void) {
    char *const hint = (char *)(1ULL << 44), *address;
    gpu_open(0);
    for (int i = 0; i < 2; i++) {
        MUST(zeVirtualMemReserve(gpu.context, hint - 65536, 4 * MIB, (void **)&address));
        printf("%d", address == hint);
    }
}
END
    same "$(./app) $(ZEALIGN_SIM=dg2-2024 ./app)" "10 00"
    ZEALIGN_SIM=pvc ZEALIGN_FIX=fit play "cycle 8G"
    same "$output" "cycle SUCCESS"
}

@test "an unknown profile is named, with the right ones" {
    bare b60 "query 1"
    has "$output" "ZEALIGN_SIM=b60 is not one of bmg, bmg-2025, dg2-2024, pvc, bmg-26.22, pvc-25.18, wsl, bmg-next"
    has "$output" "using bmg"
}

@test "commands wait for their events, and a list can be recorded first" {
    run -0 "$T/engine" events
    same "$output" ababababab
    run -0 "$T/engine" list
    same "$output" efhz
}

@test "a kernel that is not SPIR-V is skipped, said once, and counted in every report; fills still run" {
    run --separate-stderr -0 "$T/engine" kernel
    same "$output $(count "$stderr" "the kernel sum is skipped.*native code")" "kk 1"
    for record in calls findings; do
        rm -rf logs
        ZEALIGN_RECORD=$record run -3 "$ZEALIGN" run --sim --check --log logs -- "$T/engine" kernel
        has "$output" "saw no calls, so nothing was checked; the simulator skipped 100 kernels"
    done
    same "$(report_of .skipped_kernels logs)" 100
    for format in text junit github html; do
        has "$("$ZEALIGN" report --format "$format" logs)" "skipped 100 kernels"
    done
}

@test "touching unmapped memory, or a second map on an old driver, loses the device" {
    run -0 "$T/engine" unmapped
    has "$output" DEVICE_LOST
    ZEALIGN_SIM=bmg-2025 run -0 "$T/engine" twice
    has "$output" DEVICE_LOST
}

@test "the demo fails, is diagnosed, and is fixed" {
    run -0 "$ROOT/tools/demo/show" "$BUILD"
    same "$(count "$output" 'failed: UR_RESULT_ERROR_INVALID_VALUE')" 2
    has "$output" "$LEGAL (184 MiB) would pass"
    has "$output" "wrote and read back $ASKED bytes"
}

@test "run --sim says why no loader can be loaded" {
    mkdir broken && echo "not a library" >broken/libze_loader.so.1
    LD_LIBRARY_PATH=broken run -1 "$ZEALIGN" run --sim -- false
    has "$output" "no Level Zero loader can be loaded (broken/libze_loader.so.1: file too short)"
    lacks "$output" "It may be that"
    LD_LIBRARY_PATH=broken run -0 "$ZEALIGN" run --sim -- env LD_LIBRARY_PATH="$DEPS_LIB" "$T/play" "hold device 1M"
    has "$output" "1 ordinary allocation watched"
    lacks "$output" "loader"
}

@test "an ordinary allocation is shared with another process, by handle and by descriptor" {
    build_app -xc - -xnone <<'END'
#include "gpu.h"
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
int main(void) {
    ze_device_mem_alloc_desc_t desc = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    ze_external_memory_export_fd_t export = {ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD};
    ze_memory_allocation_properties_t properties = {ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES, &export};
    ze_ipc_mem_handle_t handle;
    char *own, *opened, *imported;
    int status;
    gpu_open(0);
    MUST(zeMemAllocDevice(gpu.context, &desc, 100000, 0, gpu.device, (void **)&own));
    strcpy(own + 90000, "a");
    MUST(zeMemGetIpcHandle(gpu.context, own, &handle));
    MUST(zeMemGetAllocProperties(gpu.context, own, &properties, NULL));
    if (fork() == 0) {
        desc.pNext = &(ze_external_memory_import_fd_t){ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD, .fd = export.fd};
        MUST(zeMemOpenIpcHandle(gpu.context, gpu.device, handle, 0, (void **)&opened));
        MUST(zeMemAllocDevice(gpu.context, &desc, 100000, 0, gpu.device, (void **)&imported));
        strcat(opened + 90000, "b");
        strcat(imported + 90000, "c");
        _exit(zeMemCloseIpcHandle(gpu.context, opened) != 0);
    }
    return wait(&status) < 0 || status || strcmp(own + 90000, "abc");
}
END
    ./app
}

# A program on the module of put_kernel.h, whose main ends with the text on stdin.
build_with_module() {
    build_app -xc - -xnone <<END
#include "gpu.h"
#include "put_kernel.h"
#include <stdio.h>
#include <string.h>
static ze_module_handle_t module;
static ze_result_t create(const void *bytes, size_t size, ze_module_format_t format) {
    return zeModuleCreate(gpu.context, gpu.device, &(ze_module_desc_t){.format = format, .inputSize = size, .pInputModule = bytes}, &module, NULL);
}
static int arguments_of(const char *name) {
    ze_kernel_handle_t kernel;
    ze_kernel_properties_t properties = {ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
    if (zeKernelCreate(module, &(ze_kernel_desc_t){.pKernelName = name}, &kernel))
        return -1;
    MUST(zeKernelGetProperties(kernel, &properties));
    MUST(zeKernelDestroy(kernel));
    return properties.numKernelArgs;
}
int main(void) {
    gpu_open(0);
    $(cat)
}
END
}

@test "a module has the kernels and arguments of its SPIR-V, and so has its binary" {
    build_with_module <<'END'
    uint8_t binary[1024];
    size_t size = sizeof binary;
    MUST(create(put_kernel, sizeof put_kernel, ZE_MODULE_FORMAT_IL_SPIRV));
    printf("%d %d", arguments_of("put"), arguments_of("get"));
    MUST(zeModuleGetNativeBinary(module, &size, binary));
    MUST(create(binary, size, ZE_MODULE_FORMAT_NATIVE));
    printf(" %d", arguments_of("put"));
END
    same "$(ZEALIGN_SIM_KERNELS=skip ./app)" "2 -1 2"
}

@test "a kernel's name is cut short and made harmless before it is printed" {
    build_with_module <<'END'
    static char name[5000] = "\033[2J";
    ze_kernel_handle_t kernel;
    ze_command_list_handle_t list;
    memset(name + 4, 'k', sizeof name - 5);
    MUST(create("native", 6, ZE_MODULE_FORMAT_NATIVE));
    MUST(zeKernelCreate(module, &(ze_kernel_desc_t){.pKernelName = name}, &kernel));
    MUST(zeCommandListCreateImmediate(gpu.context, gpu.device, &(ze_command_queue_desc_t){0}, &list));
    MUST(zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){1, 1, 1}, NULL, 0, NULL));
END
    run -0 ./app
    has "$output" 'the kernel \x1b[2Jkkk'
    has "$output" "kkk... is skipped, so its results are never computed: it is native code"
}

@test "a module that is cut short or damaged anywhere does no harm" {
    build_with_module <<'END'
    const uint32_t damage[] = {0, 5, 1 << 16 | 54, 2 << 16 | 59, 3 << 16 | 57, 0xffff0037, UINT32_MAX};
    uint32_t words[sizeof put_kernel / 4];
    int whole = 0, broken = 0;
    for (size_t at = 0; at < COUNT_OF(words); at++)
        for (size_t i = 0; i <= COUNT_OF(damage); i++) {
            memcpy(words, put_kernel, sizeof words);
            words[at] = damage[i % COUNT_OF(damage)];
            MUST(create(words, i < COUNT_OF(damage) ? sizeof words : 4 * at + 1, ZE_MODULE_FORMAT_IL_SPIRV));
            arguments_of("put") == 2 ? whole++ : broken++;
            MUST(zeModuleDestroy(module));
        }
    return !whole || !broken;
END
    ZEALIGN_SIM_KERNELS=skip ./app
}

@test "a copy that meets unmapped, freed or read-only memory loses the device, and gets bad-access" {
    build_app -xc - -xnone <<'END'
#include "gpu.h"
#include <stdio.h>
#include <string.h>
int main(int argc, char **argv) {
    static char host[4 << 20];
    char *address;
    ze_physical_mem_handle_t physical;
    ze_command_list_handle_t list;
    gpu_open(0);
    MUST(zeCommandListCreateImmediate(gpu.context, gpu.device, &(ze_command_queue_desc_t){0}, &list));
    MUST(gpu_reserve(4 * MIB, &address));
    MUST(gpu_create(2 * MIB, false, &physical));
    MUST(gpu_map(address, 2 * MIB, physical));
    if (strstr(argv[1], "read-only"))
        MUST(zeVirtualMemSetAccessAttribute(gpu.context, address, 2 * MIB, ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY));
    if (strstr(argv[1], "undone"))
        MUST(zeVirtualMemSetAccessAttribute(gpu.context, address, 2 * MIB, ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE));
    if (strstr(argv[1], "freed")) {
        MUST(zeMemAllocDevice(gpu.context, &(ze_device_mem_alloc_desc_t){0}, MIB, 0, gpu.device, (void **)&address));
        MUST(zeMemFree(gpu.context, address));
    }
    const size_t size = strstr(argv[1], "overrun") ? 3 * MIB : 1;
    const bool reads = strstr(argv[1], "read ");
    printf("%s %p", result_word(zeCommandListAppendMemoryCopy(list, reads ? host : address, reads ? address : host, size, NULL, 0, NULL)),
           address + (size > 1 ? 2 * MIB : 0));
}
END
    for profile in bmg bmg-2025; do
        for harmless in "read read-only" "write read-only undone"; do
            has "$("$ZEALIGN" run --sim=$profile -- ./app "$harmless")" SUCCESS
        done
        for fault in "write read-only" "write overrun" "read overrun" "read freed"; do
            rm -rf logs
            run --separate-stderr -1 "$ZEALIGN" run --sim=$profile --check --log logs -- ./app "$fault"
            has "$output" DEVICE_LOST
            same "$(report_of '[.complete, .findings[0].rule]' logs)" '[true,"bad-access"]'
            has "$(report_of '.findings[0].message' logs)" "${output#* }"
        done
    done
}

@test "only under WSL2 has a card an identifier from Windows" {
    build_app -xc - -xnone <<'END'
#include "gpu.h"
#include <stdio.h>
int main(void) {
    ze_device_luid_ext_properties_t luid = {ZE_STRUCTURE_TYPE_DEVICE_LUID_EXT_PROPERTIES};
    gpu_open(0);
    const ze_result_t result = zeDeviceGetProperties(gpu.device, &(ze_device_properties_t){.pNext = &luid});
    printf("%s %d", result_word(result), luid.luid.id[0]);
}
END
    same "$(ZEALIGN_SIM=wsl ./app), $(./app)" "SUCCESS 1, UNSUPPORTED_FEATURE 0"
}
