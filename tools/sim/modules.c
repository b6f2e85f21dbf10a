#include "sim/modules.h"

#include "common/base/numbers.h"
#include "sim/engine.h"
#include "sim/entry.h"
#include "sim/lock.h"
#include "sim/parts.h"
#include "sim/profile.h"
#include "sim/spirv_edit.h"

void module_hold(struct module *module)
{
    module->holders++;
}

static void destroy(struct module *module)
{
    if (module->program)
        engine_release(module->program, module->routines);
    routines_free(module->routines);
    variables_free(module->variables);
    free(module->binary);
    free(module);
}

void module_release(struct module *module)
{
    if (--module->holders == 0)
        destroy(module);
}

const char *module_obstacle(const struct module *module)
{
    return module->obstacle[0] ? module->obstacle : NULL;
}

static bool read_part(struct module *module, struct spirv *part)
{
    const struct routine *earlier_routines = module->routines;
    const struct variable *earlier_variables = module->variables;
    struct ids ids;
    bool has_memory = ids_read(&ids, part) && routines_read(&module->routines, &ids) &&
                      variables_read(&module->variables, &ids);
    free(ids.items);
    /* Otherwise Intel's engine has only the atomics of OpenCL 1.2. */
    spirv_name_language(part);
    /* Left to itself, an engine picks a sub-group size that the simulated card does not have. */
    for (const struct routine *each = module->routines; has_memory && each != earlier_routines;
         each = each->next)
        if ((each->uses & USES_SUB_GROUPS) && !each->sub_group_size)
            has_memory = spirv_require_sub_group(part, each->function, USUAL_SUB_GROUP);
    for (struct variable *each = module->variables; has_memory && each != earlier_variables;
         each = each->next)
        if (each->home == HOME_SIMULATOR)
            has_memory = spirv_place_variable(part, each->id, each->bytes);
    return has_memory;
}

static ze_result_t take_spirv(struct module *module, struct parts *parts, const char *flags,
                              struct text *log)
{
    struct text obstacle = text_over(module->obstacle, sizeof module->obstacle);
    bool has_memory = (module->binary = parts_pack(parts, &module->binary_size)) != NULL;
    for (size_t i = 0; i < parts->count && has_memory; i++)
        has_memory = read_part(module, &parts->items[i]);
    if (!has_memory)
        return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    if (spirv_needs(&parts->items[0], CAPABILITY_VECTOR_COMPUTE)) {
        text_puts(&obstacle, "it is ESIMD, which is written for a GPU's own instructions");
        return ZE_RESULT_SUCCESS;
    }
    ze_result_t refusal = ZE_RESULT_SUCCESS;
    for (const struct routine *each = module->routines; each && !refusal; each = each->next)
        refusal = routine_module_refusal(each, flags, log);
    if (refusal == ZE_RESULT_SUCCESS)
        module->program = engine_build(parts->items, parts->count, &obstacle);
    return refusal;
}

static ze_result_t take_native(struct module *module, const ze_module_desc_t *desc)
{
    struct text obstacle = text_over(module->obstacle, sizeof module->obstacle);
    text_puts(&obstacle, "it is native code for a GPU, and only SPIR-V can run");
    module->is_native = true;
    module->binary_size = desc->pInputModule ? desc->inputSize : 0;
    module->binary = malloc(module->binary_size + 1);
    if (module->binary && module->binary_size)
        memcpy(module->binary, desc->pInputModule, module->binary_size);
    return sim_made(module->binary);
}

/* oneMKL tries a native kernel of this name first. If the module is refused it uses SPIR-V, and
 * otherwise it may go on to native code. */
static bool is_trial_of_native_code(const ze_module_desc_t *desc)
{
    static const char section[] = ".text.binary_test";
    return desc->format == ZE_MODULE_FORMAT_NATIVE && desc->pInputModule &&
           memmem(desc->pInputModule, desc->inputSize, section, sizeof section);
}

static ze_result_t create(const ze_module_desc_t *desc, ze_module_handle_t *handle,
                          struct text *log)
{
    if (is_trial_of_native_code(desc))
        return ZE_RESULT_ERROR_INVALID_NATIVE_BINARY;
    struct module *module = calloc(1, sizeof *module);
    if (!module)
        return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    module_hold(module);
    struct parts parts;
    ze_result_t result = ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    if (parts_read(&parts, desc))
        result = parts.count ? take_spirv(module, &parts, desc->pBuildFlags, log)
                             : take_native(module, desc);
    parts_free(&parts);
    if (result != ZE_RESULT_SUCCESS)
        destroy(module);
    *handle = result == ZE_RESULT_SUCCESS ? (ze_module_handle_t)module : NULL;
    return result;
}

/* A build log's handle is its text. */
ENTRY(ze_module, Create, ze_context_handle_t context, ze_device_handle_t device,
      const ze_module_desc_t *desc, ze_module_handle_t *handle, ze_module_build_log_handle_t *log)
{
    char bytes[512];
    struct text text = text_over(bytes, sizeof bytes);
    const ze_result_t result = create(desc, handle, &text);
    if (log)
        *log = (ze_module_build_log_handle_t)strdup(text.data);
    return result;
}

ENTRY(ze_module, Destroy, ze_module_handle_t module)
{
    module_release((struct module *)module);
    return ZE_RESULT_SUCCESS;
}

PROPERTIES(ze_module, GetProperties, ze_module_properties_t, .flags = 0)

ENTRY(ze_module, GetNativeBinary, ze_module_handle_t handle, size_t *size, uint8_t *binary)
{
    const struct module *module = (struct module *)handle;
    if (binary)
        memcpy(binary, module->binary, module->binary_size);
    *size = module->binary_size;
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_module, GetKernelNames, ze_module_handle_t handle, uint32_t *count, const char **names)
{
    const struct module *module = (struct module *)handle;
    uint32_t available = 0;
    sim_lock();
    for (const struct routine *each = module->routines; each; each = each->next)
        available++;
    const uint32_t listed = sim_list(count, names, available);
    for (const struct routine *each = module->routines; each; each = each->next)
        if (--available < listed)
            names[available] = each->name;
    return sim_unlock(ZE_RESULT_SUCCESS);
}

ze_result_t module_find_routine(struct module *module, const char *name, struct routine **routine)
{
    sim_lock();
    for (*routine = module->routines; *routine; *routine = (*routine)->next)
        if (strcmp((*routine)->name, name) == 0)
            return sim_unlock(ZE_RESULT_SUCCESS);
    sim_unlock(ZE_RESULT_SUCCESS);
    if (!module->is_native)
        return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
    /* This may wait for the dynamic linker, so the lock is not held. */
    if (!routines_add(routine, name)) {
        routines_free(*routine);
        return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    }
    sim_lock();
    (*routine)->next = module->routines;
    module->routines = *routine;
    return sim_unlock(ZE_RESULT_SUCCESS);
}

/* The host's bytes for this variable are not those that kernels see, so none of them may run. */
static void give_up_on(struct module *module, const struct variable *variable)
{
    if (module_obstacle(module))
        return;
    struct text obstacle = text_over(module->obstacle, sizeof module->obstacle);
    text_printf(&obstacle, "the engine cannot share its module's variable %s with the host",
                variable->name);
}

/* NULL if the host is to be told that there is none. Hold the lock. */
static void *find_global(struct module *module, const char *name, size_t *size)
{
    /* Intel's sanitizers walk their tables to the end, and do without them. OpenMP's runtime
     * insists on its variables, even in a module that was linked without them. */
    const bool is_sanitizer_table = starts_with(name, "__") && strstr(name, "Metadata");
    const bool may_invent =
        (!module->program && !is_sanitizer_table) || starts_with(name, "__omp_");
    struct variable *variable = variables_find(module->variables, name);
    if (!variable && may_invent)
        variable = variables_add_unknown(&module->variables, name);
    if (!variable)
        return NULL;
    *size = variable->size;
    if (variable->home != HOME_ENGINE)
        return variable->bytes;
    void *engines = engine_find_global(module->program, variable->alias);
    if (engines)
        return engines;
    give_up_on(module, variable);
    return is_sanitizer_table ? NULL : variable->bytes;
}

ENTRY(ze_module, GetGlobalPointer, ze_module_handle_t module, const char *name, size_t *size,
      void **address)
{
    size_t found_size;
    sim_lock();
    void *found = find_global((struct module *)module, name, &found_size);
    if (found && size)
        *size = found_size;
    if (found && address)
        *address = found;
    return sim_unlock(found ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_GLOBAL_NAME);
}

ENTRY(ze_module_build_log, GetString, ze_module_build_log_handle_t log, size_t *size, char *text)
{
    return sim_put_string(log ? (char *)log : "", size, text);
}

ALSO(ze_module_build_log, Destroy, sim_free)
