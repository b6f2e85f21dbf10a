/* The steps in which `play` touches bytes, through the copy engine of the device in use.
 *   put ADDRESS LETTER      see ADDRESS               one page of that letter
 *   paint ADDRESS SIZE LETTER                         all with that letter, by the fill command
 *   fill ADDRESS SIZE LETTER                          in one copy; no two words are alike
 *   launch NAME                                       a kernel of native code, which is skipped
 *   check ADDRESS SIZE LETTER [OFFSET]                that it holds that fill, from OFFSET on */
#include "play.h"

#include <stdio.h>
#include <string.h>

enum {
    PAGE = 4096
};

static ze_command_list_handle_t copy_engine(void)
{
    static struct engine {
        ze_device_handle_t device;
        ze_command_list_handle_t list;
    } engines[4];
    struct engine *engine = engines;
    while (engine->device && engine->device != gpu.device)
        REQUIRE(++engine < engines + COUNT_OF(engines));
    if (!engine->device)
        *engine = (struct engine){gpu.device, gpu_copy_engine(gpu.device)};
    return engine->list;
}

/* Host memory of at least this size, filled with the letter. */
static void *staging(size_t size, char letter)
{
    static void *bytes;
    static size_t capacity;
    const ze_host_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    if (!bytes || size > capacity) {
        if (bytes)
            MUST(api.zeMemFree(gpu.context, bytes));
        MUST(api.zeMemAllocHost(gpu.context, &desc, size, PAGE, &bytes));
        capacity = size;
    }
    return memset(bytes, letter, size);
}

static ze_result_t copy(void *target, const void *source, size_t size)
{
    return api.zeCommandListAppendMemoryCopy(copy_engine(), target, source, size, NULL, 0, NULL);
}

static void put(char **words)
{
    MUST(copy(play_address(words[0]), staging(PAGE, *words[1]), PAGE));
}

static void see(char **words)
{
    char *bytes = staging(PAGE, '?');
    copy(bytes, play_address(words[0]), PAGE);
    printf("see %c\n", *bytes ? *bytes : '0');
}

static void paint(char **words)
{
    MUST(api.zeCommandListAppendMemoryFill(copy_engine(), play_address(words[0]), words[2], 1,
                                           play_size(words[1]), NULL, 0, NULL));
}

static void launch(char **words)
{
    ze_module_handle_t module;
    ze_kernel_handle_t kernel;
    const ze_module_desc_t native = {.format = ZE_MODULE_FORMAT_NATIVE};
    MUST(api.zeModuleCreate(gpu.context, gpu.device, &native, &module, NULL));
    MUST(api.zeKernelCreate(module, &(ze_kernel_desc_t){.pKernelName = words[0]}, &kernel));
    MUST(api.zeCommandListAppendLaunchKernel(copy_engine(), kernel, &(ze_group_count_t){1, 1, 1},
                                             NULL, 0, NULL));
}

static uint64_t word_at(char letter, size_t offset)
{
    return (uint64_t)letter << 56 | offset;
}

static void fill(char **words)
{
    const size_t size = play_size(words[1]);
    uint64_t *contents = staging(size, 0);
    for (size_t i = 0; i < size / sizeof *contents; i++)
        contents[i] = word_at(*words[2], i * sizeof *contents);
    play_show("fill", copy(play_address(words[0]), contents, size), 0);
}

static void check(char **words)
{
    const size_t size = play_size(words[1]);
    const size_t offset = play_size(words[3]);
    uint64_t *contents = staging(size, '?');
    size_t wrong_bytes = 0;
    copy(contents, play_address(words[0]), size);
    for (size_t i = 0; i < size / sizeof *contents; i++)
        if (contents[i] != word_at(*words[2], offset + i * sizeof *contents))
            wrong_bytes += sizeof *contents;
    if (wrong_bytes)
        printf("%c has %zu wrong bytes\n", *words[2], wrong_bytes);
    else
        printf("%c is right\n", *words[2]);
}

const struct step byte_steps[] = {{"put", put},       {"see", see},   {"paint", paint},
                                  {"launch", launch}, {"fill", fill}, {"check", check},
                                  {NULL, NULL}};
