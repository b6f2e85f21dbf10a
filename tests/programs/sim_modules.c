/* sim_modules SCENE: what the simulator makes of modules, with no engine. */
#include "put_kernel.h"
#include "scenes.h"

#include <signal.h>

static ze_module_handle_t module;

static ze_result_t create(const void *bytes, size_t size, ze_module_format_t format)
{
    const ze_module_desc_t desc = {.format = format, .inputSize = size, .pInputModule = bytes};
    return zeModuleCreate(gpu.context, gpu.device, &desc, &module, NULL);
}

/* -1 if the module has no such kernel. */
static int arguments_of(const char *name)
{
    ze_kernel_handle_t kernel;
    ze_kernel_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
    if (zeKernelCreate(module, &(ze_kernel_desc_t){.pKernelName = name}, &kernel))
        return -1;
    MUST(zeKernelGetProperties(kernel, &properties));
    MUST(zeKernelDestroy(kernel));
    return (int)properties.numKernelArgs;
}

static void reloads_its_binary(void)
{
    uint8_t binary[1024];
    size_t size = sizeof binary;
    MUST(create(put_kernel, sizeof put_kernel, ZE_MODULE_FORMAT_IL_SPIRV));
    printf("%d %d", arguments_of("put"), arguments_of("get"));
    MUST(zeModuleGetNativeBinary(module, &size, binary));
    MUST(create(binary, size, ZE_MODULE_FORMAT_NATIVE));
    printf(" %d", arguments_of("put"));
}

static void builds_with_a_handler(void)
{
    REQUIRE(signal(SIGTERM, _exit) != SIG_ERR);
    MUST(create(put_kernel, sizeof put_kernel, ZE_MODULE_FORMAT_IL_SPIRV));
}

/* The two differ only in their last letter. */
static void launches_long_names(void)
{
    static char name[5000] = "\033[2J";
    ze_kernel_handle_t kernel;
    memset(name + 4, 'k', sizeof name - 5);
    MUST(create("native", 6, ZE_MODULE_FORMAT_NATIVE));
    for (int i = 0; i < 2; i++, name[sizeof name - 2]++) {
        MUST(zeKernelCreate(module, &(ze_kernel_desc_t){.pKernelName = name}, &kernel));
        MUST(zeCommandListAppendLaunchKernel(gpu_copy_engine(gpu.device), kernel,
                                             &(ze_group_count_t){1, 1, 1}, NULL, 0, NULL));
    }
}

static void takes_damage(void)
{
    const uint32_t damage[] = {0,          5,         1 << 16 | 54, 2 << 16 | 59, 3 << 16 | 57,
                               0xffff0037, UINT32_MAX};
    uint32_t words[COUNT_OF(put_kernel)];
    int whole = 0, broken = 0;
    for (size_t at = 0; at < COUNT_OF(words); at++) {
        for (size_t i = 0; i <= COUNT_OF(damage); i++) {
            memcpy(words, put_kernel, sizeof words);
            words[at] = damage[i % COUNT_OF(damage)];
            const size_t size = i < COUNT_OF(damage) ? sizeof words : 4 * at + 1;
            MUST(create(words, size, ZE_MODULE_FORMAT_IL_SPIRV));
            arguments_of("put") == 2 ? whole++ : broken++;
            MUST(zeModuleDestroy(module));
        }
    }
    REQUIRE(whole && broken);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {{"binary", reloads_its_binary},
                                          {"handled", builds_with_a_handler},
                                          {"long-name", launches_long_names},
                                          {"damage", takes_damage}};
    gpu_open(0);
    return play_scene(scenes, COUNT_OF(scenes), argc, argv);
}
