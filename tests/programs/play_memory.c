/* The steps in which `play` makes ordinary allocations, shares memory, and asks about it.
 *   alloc device|shared|host SIZE [relaxed|second]    and frees it again; `hold` keeps it
 *   release                 what was held last, whose ADDRESS is "held"
 *   open ADDRESS [handles]  takes its IPC handle, or zexMemGetIpcHandles', and opens that
 *   misalignment ADDRESS    how far it lies behind a boundary of 2 MiB
 *   squat ADDRESS           import ADDRESS SIZE       of the last export, and maps it there
 *   mem-free ADDRESS [ext]
 *   range ADDRESS           its size, plus how far into it the address lies
 *   size-of p [export]      share ADDRESS|p           export ADDRESS      type ADDRESS
 *   resident ADDRESS SIZE   evict ADDRESS SIZE
 *   fail N RESULT           the simulator's Nth call from now, such as OUT_OF_DEVICE_MEMORY */
#include "play.h"

#include "common/contract/calls.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum {
    CHUNK = 4096
};

static const ze_host_mem_alloc_desc_t host_desc = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};

static void allocate_and(char **words, bool keeps)
{
    const ze_relaxed_allocation_limits_exp_desc_t relaxed = {
        .stype = ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
        .flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
    const ze_external_memory_export_desc_t first = {ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC,
                                                    &relaxed, ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF};
    const ze_device_mem_alloc_desc_t on_device = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
                                                  .pNext = !words[2]          ? NULL
                                                           : *words[2] == 's' ? (const void *)&first
                                                                              : &relaxed};
    const ze_host_mem_alloc_desc_t on_host = {.stype = host_desc.stype, .pNext = on_device.pNext};
    const size_t size = play_size(words[1]);
    void *address;
    const ze_result_t result =
        *words[0] == 'd'
            ? api.zeMemAllocDevice(gpu.context, &on_device, size, 0, gpu.device, &address)
        : *words[0] == 'h' ? api.zeMemAllocHost(gpu.context, &on_host, size, 0, &address)
                           : api.zeMemAllocShared(gpu.context, &on_device, &host_desc, size, 0,
                                                  gpu.device, &address);
    play_show("alloc", result, 0);
    if (result == ZE_RESULT_SUCCESS && keeps)
        play_held = address;
    else if (result == ZE_RESULT_SUCCESS)
        MUST(api.zeMemFree(gpu.context, address));
}

static void allocate(char **words)
{
    allocate_and(words, false);
}

static void hold(char **words)
{
    allocate_and(words, true);
}

static void release(char **words)
{
    (void)words;
    MUST(api.zeMemFree(gpu.context, play_held));
}

/* Puts memory of the process's own where a heap could land. */
static void squat(char **words)
{
    REQUIRE(mmap(play_address(words[0]), CHUNK, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED);
}

static void free_memory(char **words)
{
    const ze_memory_free_ext_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_MEMORY_FREE_EXT_DESC};
    void *address = play_address(words[0]);
    play_show("mem-free",
              words[1] ? api.zeMemFreeExt(gpu.context, &desc, address)
                       : api.zeMemFree(gpu.context, address),
              0);
}

static void range(char **words)
{
    char *address = play_address(words[0]);
    void *base = address;
    size_t size = 0;
    const ze_result_t result = api.zeMemGetAddressRange(gpu.context, address, &base, &size);
    play_show("range", result ? ZE_RESULT_ERROR_INVALID_ARGUMENT : result,
              size + (size_t)(address - (char *)base));
}

static ze_external_memory_export_fd_t export_request = {
    ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD, NULL, ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF, -1};

/* The oldest loaders lack this function. */
static void size_of(char **words)
{
    __typeof__(zePhysicalMemGetProperties) *get =
        AS_FUNCTION(__typeof__(get), dlsym(RTLD_DEFAULT, "zePhysicalMemGetProperties"));
    struct physical_properties properties = {.stype = (ze_structure_type_t)0x00020040,
                                             .next = words[1] ? &export_request : NULL};
    REQUIRE(get);
    const ze_result_t result = get(gpu.context, play_physical(words[0]), (void *)&properties);
    play_show("size-of", result, properties.size);
}

static void share(char **words)
{
    const void *memory =
        play_address(words[0]) ? (void *)play_address(words[0]) : play_physical(words[0]);
    play_show("share", api.zeMemGetIpcHandle(gpu.context, memory, &(ze_ipc_mem_handle_t){{0}}), 0);
}

static void *driver_extension(const char *name)
{
    void *function;
    MUST(api.zeDriverGetExtensionFunctionAddress(gpu.driver, name, &function));
    return function;
}

static ze_result_t open_by_handles(const void *address)
{
    typedef ze_result_t get_function(ze_context_handle_t, const void *, uint32_t *,
                                     ze_ipc_mem_handle_t *);
    typedef ze_result_t open_function(ze_context_handle_t, ze_device_handle_t, uint32_t,
                                      ze_ipc_mem_handle_t *, ze_ipc_memory_flags_t, void **);
    get_function *get = AS_FUNCTION(get_function *, driver_extension("zexMemGetIpcHandles"));
    open_function *open = AS_FUNCTION(open_function *, driver_extension("zexMemOpenIpcHandles"));
    ze_ipc_mem_handle_t handles[4];
    uint32_t count = COUNT_OF(handles);
    const ze_result_t result = get(gpu.context, address, &count, handles);
    return result ? result : open(gpu.context, gpu.device, count, handles, 0, &play_held);
}

static ze_result_t open_by_handle(const void *address)
{
    ze_ipc_mem_handle_t handle;
    const ze_result_t result = api.zeMemGetIpcHandle(gpu.context, address, &handle);
    return result ? result : api.zeMemOpenIpcHandle(gpu.context, gpu.device, handle, 0, &play_held);
}

static void open_shared(char **words)
{
    play_show("open", (words[1] ? open_by_handles : open_by_handle)(play_address(words[0])), 0);
}

static void misalignment(char **words)
{
    printf("misalignment %zu\n", (uintptr_t)play_address(words[0]) % LARGE_PAGE);
}

static void export(char **words)
{
    ze_memory_allocation_properties_t properties = {
        .stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES, .pNext = &export_request};
    play_show("export",
              api.zeMemGetAllocProperties(gpu.context, play_address(words[0]), &properties, NULL),
              0);
}

static void import(char **words)
{
    const ze_external_memory_import_fd_t from = {ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD, NULL,
                                                 export_request.flags, export_request.fd};
    ze_physical_mem_desc_t desc = {ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC, &from, 0,
                                   play_size(words[1])};
    ze_physical_mem_handle_t physical;
    const ze_result_t result = api.zePhysicalMemCreate(gpu.context, gpu.device, &desc, &physical);
    play_show("import", result ? result : gpu_map(play_address(words[0]), desc.size, physical), 0);
}

static void type(char **words)
{
    ze_memory_allocation_properties_t properties = {
        .stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
    MUST(api.zeMemGetAllocProperties(gpu.context, play_address(words[0]), &properties, NULL));
    printf("type %d\n", properties.type);
}

static void resident(char **words)
{
    play_show("resident",
              api.zeContextMakeMemoryResident(gpu.context, gpu.device, play_address(words[0]),
                                              play_size(words[1])),
              0);
}

static void evict(char **words)
{
    play_show("evict",
              api.zeContextEvictMemory(gpu.context, gpu.device, play_address(words[0]),
                                       play_size(words[1])),
              0);
}

static void fail(char **words)
{
    char name[64];
    (void)snprintf(name, sizeof name, "ZE_RESULT_ERROR_%s", words[1]);
    sim_fail_function *plan = AS_FUNCTION(sim_fail_function *, driver_extension(SIM_FAIL_NAME));
    plan(play_size(words[0]), result_named(name));
}

/* clang-format off */
const struct step memory_steps[] = {
    {"open", open_shared}, {"misalignment", misalignment},
    {"alloc", allocate}, {"mem-free", free_memory}, {"range", range},
    {"size-of", size_of}, {"share", share}, {"export", export}, {"resident", resident},
    {"evict", evict}, {"fail", fail}, {"type", type}, {"hold", hold},
    {"release", release}, {"squat", squat}, {"import", import}, {NULL, NULL}};
/* clang-format on */
