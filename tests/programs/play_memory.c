/* The steps in which `play` touches bytes, and makes ordinary allocations.
 *   put ADDRESS LETTER      see ADDRESS               through the copy engine
 *   alloc device|shared|host SIZE [relaxed|second]    and frees it again; `hold` keeps it
 *   release                 what was held last; `resident` and `evict` know that as "held"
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
static ze_command_list_handle_t list;
static char *staging;

static void open_copy_engine(void)
{
    if (list)
        return;
    list = gpu_copy_engine();
    MUST(api.zeMemAllocHost(gpu.context, &host_desc, CHUNK, CHUNK, (void **)&staging));
}

static void put(char **words)
{
    open_copy_engine();
    memset(staging, *words[1], CHUNK);
    MUST(api.zeCommandListAppendMemoryCopy(list, play_address(words[0]), staging, CHUNK, NULL, 0,
                                           NULL));
}

static void see(char **words)
{
    open_copy_engine();
    memset(staging, '?', CHUNK);
    api.zeCommandListAppendMemoryCopy(list, staging, play_address(words[0]), CHUNK, NULL, 0, NULL);
    printf("see %c\n", *staging ? *staging : '0');
}

static void *kept;

static void *address_or_held(const char *word)
{
    return strcmp(word, "held") == 0 ? kept : play_address(word);
}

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
        kept = address;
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
    MUST(api.zeMemFree(gpu.context, kept));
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

static void export(char **words)
{
    ze_memory_allocation_properties_t properties = {
        .stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES, .pNext = &export_request};
    play_show(
        "export",
        api.zeMemGetAllocProperties(gpu.context, address_or_held(words[0]), &properties, NULL), 0);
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
              api.zeContextMakeMemoryResident(gpu.context, gpu.device, address_or_held(words[0]),
                                              play_size(words[1])),
              0);
}

static void evict(char **words)
{
    play_show("evict",
              api.zeContextEvictMemory(gpu.context, gpu.device, address_or_held(words[0]),
                                       play_size(words[1])),
              0);
}

static void fail(char **words)
{
    void *function;
    char name[64];
    (void)snprintf(name, sizeof name, "ZE_RESULT_ERROR_%s", words[1]);
    MUST(api.zeDriverGetExtensionFunctionAddress(gpu.driver, SIM_FAIL_NAME, &function));
    AS_FUNCTION(sim_fail_function *, function)(play_size(words[0]), result_named(name));
}

/* clang-format off */
const struct step memory_steps[] = {
    {"put", put}, {"see", see}, {"alloc", allocate}, {"mem-free", free_memory}, {"range", range},
    {"size-of", size_of}, {"share", share}, {"export", export}, {"resident", resident},
    {"evict", evict}, {"fail", fail}, {"type", type}, {"hold", hold},
    {"release", release}, {"squat", squat}, {"import", import}, {NULL, NULL}};
/* clang-format on */
