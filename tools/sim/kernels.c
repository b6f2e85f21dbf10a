/* Modules and kernels. They are accepted whatever is in them, and never run. */
#include "sim/sim.h"

#include <dlfcn.h>

/* The sizes in SPIR-V are not read, so every device global gets this much, of pages that cost
 * nothing until they are touched. */
#define GLOBAL_SIZE (256 * MIB)

struct global {
    struct interval name;
    void *bytes;
};

/* A function of the module, by its SPIR-V id, or a kernel, by the hash of its name. */
struct function {
    struct interval key;
    uint32_t id, arguments;
};

struct module {
    struct interval_tree globals, functions, kernels;
};

struct kernel {
    uint32_t arguments;
    char name[];
};

static void (*tell_zealign)(const char *kernel, const char *reason);

void kernels_start(void)
{
    tell_zealign =
        AS_FUNCTION(__typeof__(tell_zealign), dlsym(RTLD_DEFAULT, "zealign_on_skipped_kernel"));
    dlerror();
}

void kernels_skip_one(void)
{
    static bool told;
    if (!told)
        sim_say("kernels are skipped here, so their results are never computed; copies and fills "
                "do run");
    told = true;
    if (tell_zealign)
        tell_zealign("every kernel", "the simulator runs none");
}

/* Runtimes check a launch against the kernel's count of arguments. */
static void count_arguments(struct module *module, const uint32_t *words, size_t count)
{
    enum {
        HEADER = 5,
        MAGIC = 0x07230203,
        ENTRY_POINT = 15,
        FUNCTION = 54,
        PARAMETER = 55
    };
    struct function *function = NULL;
    if (count < HEADER || words[0] != MAGIC)
        return;
    for (size_t at = HEADER, length;
         at < count && (length = words[at] >> 16) && length <= count - at; at += length) {
        const uint32_t *operands = words + at + 1;
        const uint32_t opcode = words[at] & 0xffff;
        if (opcode == ENTRY_POINT && length > 3 && memchr(operands + 2, 0, 4 * (length - 3))) {
            struct function *kernel = interval_find_or_add(
                &module->kernels, hash_string(0, (const char *)(operands + 2)), sizeof *kernel);
            if (kernel)
                kernel->id = operands[1];
        } else if (opcode == FUNCTION && length > 2) {
            function = interval_find_or_add(&module->functions, operands[1], sizeof *function);
        } else if (opcode == PARAMETER && function) {
            function->arguments++;
        }
    }
}

ENTRY(ze_module, Create, ze_context_handle_t context, ze_device_handle_t device,
      const ze_module_desc_t *desc, ze_module_handle_t *module, ze_module_build_log_handle_t *log)
{
    static char empty_log;
    if (log)
        *log = (ze_module_build_log_handle_t)&empty_log;
    struct module *created = calloc(1, sizeof *created);
    /* Of several modules that are linked into one, the first has the program's kernels. */
    const ze_module_program_exp_desc_t *parts =
        chain_find(desc->pNext, ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC);
    const void *words = parts ? parts->pInputModules[0] : desc->pInputModule;
    if (created && words)
        count_arguments(created, words,
                        (parts ? parts->inputSizes[0] : desc->inputSize) / sizeof(uint32_t));
    return sim_made(*module = (ze_module_handle_t)created);
}

static void free_global(void *node)
{
    struct global *global = node;
    if (global->bytes)
        munmap(global->bytes, GLOBAL_SIZE);
    free(global);
}

ENTRY(ze_module, Destroy, ze_module_handle_t handle)
{
    struct module *module = (struct module *)handle;
    interval_clear(&module->globals, free_global);
    interval_clear(&module->functions, free);
    interval_clear(&module->kernels, free);
    free(handle);
    return ZE_RESULT_SUCCESS;
}

PROPERTIES(ze_module, GetProperties, ze_module_properties_t, .flags = 0)

ENTRY(ze_module, GetGlobalPointer, ze_module_handle_t handle, const char *name, size_t *size,
      void **address)
{
    /* Intel's sanitizers walk these tables of the compiler's to their end, and do without them. */
    if (starts_with(name, "__") && strstr(name, "Metadata"))
        return ZE_RESULT_ERROR_INVALID_GLOBAL_NAME;
    sim_lock();
    struct global *global = interval_find_or_add(&((struct module *)handle)->globals,
                                                 hash_string(0, name), sizeof *global);
    if (global && !global->bytes) {
        void *bytes = mmap(NULL, GLOBAL_SIZE, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        global->bytes = bytes == MAP_FAILED ? NULL : bytes;
    }
    void *found = global ? global->bytes : NULL;
    if (size)
        *size = GLOBAL_SIZE;
    if (address)
        *address = found;
    return sim_unlock(sim_made(found));
}

static ze_result_t put_string(const char *string, size_t *size, char *copy)
{
    if (copy && *size) {
        struct text text = text_over(copy, *size);
        text_puts(&text, string);
    }
    *size = strlen(string) + 1;
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_module_build_log, GetString, ze_module_build_log_handle_t log, size_t *size, char *text)
{
    return put_string("", size, text);
}

/* A kernel in native code is said to take as many arguments as would fit. */
ENTRY(ze_kernel, Create, ze_module_handle_t handle, const ze_kernel_desc_t *desc,
      ze_kernel_handle_t *created)
{
    const struct module *module = (struct module *)handle;
    const struct function *entry = interval_at(&module->kernels, hash_string(0, desc->pKernelName));
    const struct function *function = entry ? interval_at(&module->functions, entry->id) : NULL;
    const size_t size = strlen(desc->pKernelName) + 1;
    struct kernel *kernel = malloc(sizeof *kernel + size);
    if (kernel) {
        kernel->arguments = function ? function->arguments : 2048;
        memcpy(kernel->name, desc->pKernelName, size);
    }
    return sim_made(*created = (ze_kernel_handle_t)kernel);
}

ENTRY(ze_kernel, GetName, ze_kernel_handle_t kernel, size_t *size, char *name)
{
    return put_string(((struct kernel *)kernel)->name, size, name);
}

PROPERTIES(ze_kernel, GetProperties, ze_kernel_properties_t,
           .numKernelArgs = ((struct kernel *)handle)->arguments, .maxSubgroupSize = 32,
           .maxNumSubgroups = 64)

ENTRY(ze_kernel, SuggestGroupSize, ze_kernel_handle_t kernel, uint32_t all_x, uint32_t all_y,
      uint32_t all_z, uint32_t *x, uint32_t *y, uint32_t *z)
{
    *x = *y = *z = 1; /* it divides every range */
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_kernel, SuggestMaxCooperativeGroupCount, ze_kernel_handle_t kernel, uint32_t *count)
{
    *count = profile->cores;
    return ZE_RESULT_SUCCESS;
}

ACCEPTED(ze_module_build_log, Destroy)
ACCEPTED(ze_kernel, SetArgumentValue)
ACCEPTED(ze_kernel, SetGroupSize)
ACCEPTED(ze_kernel, SetIndirectAccess)
ACCEPTED(ze_kernel, SetCacheConfig)
ACCEPTED(ze_kernel_exp, SetGlobalOffsetExp)
ALSO(ze_kernel, Destroy, sim_free)
