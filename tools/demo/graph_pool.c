/* A Level Zero program that allocates as SYCL's graph memory pool did before July 2025: it asks
 * for the page size of 1 byte, rounds each allocation to the answer, reserves addresses when a
 * node is added, and creates and maps the memory when the graph is finalized. */
#include <level_zero/ze_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct gpu {
    ze_device_handle_t device;
    ze_context_handle_t context;
    ze_command_list_handle_t commands;
};

struct node {
    size_t size;
    size_t rounded_size;
    void *address;
    ze_physical_mem_handle_t memory;
};

static void fail(const char *step, const char *reason)
{
    (void)fprintf(stderr, "graph_pool: %s failed: %s\n", step, reason);
    exit(EXIT_FAILURE);
}

/* SYCL passes on no more than this. */
static void check(const char *step, ze_result_t result)
{
    if (result == ZE_RESULT_ERROR_UNSUPPORTED_SIZE ||
        result == ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT)
        fail(step, "UR_RESULT_ERROR_INVALID_VALUE");
    if (result != ZE_RESULT_SUCCESS)
        fail(step, "UR_RESULT_ERROR_UNKNOWN");
}

static struct gpu open_gpu(void)
{
    const ze_context_desc_t context = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    const ze_command_queue_desc_t queue = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                           .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
    struct gpu gpu;
    ze_driver_handle_t driver;
    uint32_t one = 1;
    if (zeInit(ZE_INIT_FLAG_GPU_ONLY) != ZE_RESULT_SUCCESS ||
        zeDriverGet(&one, &driver) != ZE_RESULT_SUCCESS || one != 1 ||
        zeDeviceGet(driver, &one, &gpu.device) != ZE_RESULT_SUCCESS || one != 1)
        fail("start", "no Level Zero GPU; use `zealign run --sim`");
    check("start", zeContextCreate(driver, &context, &gpu.context));
    check("start", zeCommandListCreateImmediate(gpu.context, gpu.device, &queue, &gpu.commands));
    return gpu;
}

__attribute__((noinline)) static void add_malloc_node(const struct gpu *gpu, struct node *node)
{
    size_t page;
    check("async_malloc", zeVirtualMemQueryPageSize(gpu->context, gpu->device, 1, &page));
    node->rounded_size = (node->size + page - 1) / page * page;
    check("async_malloc",
          zeVirtualMemReserve(gpu->context, NULL, node->rounded_size, &node->address));
}

__attribute__((noinline)) static void finalize_node(const struct gpu *gpu, struct node *node)
{
    ze_physical_mem_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC,
                                   .size = node->rounded_size};
    check("finalize()", zePhysicalMemCreate(gpu->context, gpu->device, &desc, &node->memory));
    check("finalize()", zeVirtualMemMap(gpu->context, node->address, node->rounded_size,
                                        node->memory, 0, ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE));
}

static void write_and_read_back(const struct gpu *gpu, const struct node *node, unsigned char mark)
{
    unsigned char *copy = calloc(1, node->size);
    if (!copy)
        fail("read-back", "out of host memory");
    check("fill", zeCommandListAppendMemoryFill(gpu->commands, node->address, &mark, 1, node->size,
                                                NULL, 0, NULL));
    check("copy", zeCommandListAppendMemoryCopy(gpu->commands, copy, node->address, node->size,
                                                NULL, 0, NULL));
    if (copy[0] != mark || memcmp(copy, copy + 1, node->size - 1) != 0)
        fail("read-back", "the bytes differ");
    free(copy);
    printf("graph_pool: wrote and read back %zu bytes\n", node->size);
}

static void release_node(const struct gpu *gpu, const struct node *node)
{
    check("release", zeVirtualMemUnmap(gpu->context, node->address, node->rounded_size));
    check("release", zePhysicalMemDestroy(gpu->context, node->memory));
    check("release", zeVirtualMemFree(gpu->context, node->address, node->rounded_size));
}

int main(void)
{
    /* The sizes of the test that came with the upstream fix. Only the last is refused. */
    struct node nodes[] = {
        {.size = 1}, {.size = 131}, {.size = 10071}, {.size = 1007177}, {.size = 191439360}};
    const size_t count = sizeof nodes / sizeof nodes[0];
    const struct gpu gpu = open_gpu();

    for (size_t i = 0; i < count; i++)
        add_malloc_node(&gpu, &nodes[i]);
    for (size_t i = 0; i < count; i++)
        finalize_node(&gpu, &nodes[i]);
    for (size_t i = 0; i < count; i++)
        write_and_read_back(&gpu, &nodes[i], (unsigned char)(i + 1));
    for (size_t i = 0; i < count; i++)
        release_node(&gpu, &nodes[i]);

    check("release", zeCommandListDestroy(gpu.commands));
    check("release", zeContextDestroy(gpu.context));
    return EXIT_SUCCESS;
}
