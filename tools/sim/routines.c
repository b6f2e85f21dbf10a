/* Level Zero's callers give no reliable sizes for arguments, so those are read from the types. */
#include "sim/routines.h"

#include "common/base/numbers.h"
#include "common/base/text.h"
#include "sim/profile.h"

#include <dlfcn.h>

enum {
    LARGEST_PARAMETER = 1 << 20,
    LONGEST_TITLE = 160,
    LAST_OPENCL_MATH = 110, /* of OpenCL's extended instructions; loads come later */
    SCOPE_DEVICE = 1,
    SCOPE_SUB_GROUP = 3
};

/* These have the variable or the function that they use as their third operand. */
static bool names_a_global(uint32_t opcode)
{
    const bool is_access_chain =
        opcode >= OP_ACCESS_CHAIN && opcode <= OP_IN_BOUNDS_PTR_ACCESS_CHAIN;
    return is_access_chain || opcode == OP_FUNCTION_CALL || opcode == OP_LOAD ||
           opcode == OP_BITCAST || opcode == OP_PTR_CAST_TO_GENERIC;
}

/* These have their scope as their third operand. */
static bool is_collective(uint32_t opcode)
{
    return (opcode >= OP_GROUP_ALL && opcode <= OP_GROUP_S_MAX) ||
           (opcode >= OP_GROUP_NON_UNIFORM_ELECT && opcode <= OP_GROUP_NON_UNIFORM_QUAD_SWAP) ||
           (opcode >= OP_GROUP_I_MUL && opcode <= OP_GROUP_LOGICAL_XOR) ||
           opcode == OP_GROUP_NON_UNIFORM_ROTATE;
}

/* Intel's shuffles and block accesses name no scope. */
static bool is_for_sub_groups(uint32_t opcode, const struct id *scope)
{
    return (opcode >= OP_SUB_GROUP_SHUFFLE_INTEL && opcode <= OP_SUB_GROUP_BLOCK_WRITE_INTEL) ||
           (is_collective(opcode) && id_value(scope) == SCOPE_SUB_GROUP);
}

/* Intel's compiler takes a double that is only moved, and refuses to compute with one. */
static bool computes_a_double(const struct ids *ids, const struct instruction *instruction)
{
    const uint32_t opcode = instruction->opcode;
    const bool computes =
        (opcode >= OP_F_ADD && opcode <= OP_F_MOD) ||
        (opcode == OP_EXT_INST && spirv_operand(instruction, 3) <= LAST_OPENCL_MATH);
    return computes && id_in(ids, instruction, 0)->is_double;
}

/* Recurses as deep as the kernel's own calls go. */
static unsigned uses_of(const struct ids *ids, struct id *id)
{
    if (id->is_sub_group_built_in)
        return USES_SUB_GROUPS;
    if (id->is_searched || id->definition.opcode != OP_FUNCTION)
        return id->uses;
    id->is_searched = true;
    bool has_branch = false;
    for (struct instruction each = id->definition;
         spirv_next(ids->spirv, &each) && each.opcode != OP_FUNCTION_END;) {
        const struct id *first = id_in(ids, &each, 0);
        struct id *third = id_in(ids, &each, 2);
        if (names_a_global(each.opcode))
            id->uses |= uses_of(ids, third);
        else if (is_for_sub_groups(each.opcode, third))
            id->uses |= USES_SUB_GROUPS | USES_SUB_GROUP_OPERATIONS;
        else if (each.opcode == OP_CONTROL_BARRIER && id_value(first) <= SCOPE_DEVICE)
            id->uses |= USES_DEVICE_BARRIER;
        else if (computes_a_double(ids, &each))
            id->uses |= USES_DOUBLES;
        has_branch |= each.opcode == OP_BRANCH_CONDITIONAL || each.opcode == OP_SWITCH;
    }
    if (has_branch && (id->uses & USES_SUB_GROUP_OPERATIONS))
        id->uses |= USES_THOSE_AMONG_BRANCHES;
    return id->uses;
}

/* Counts each local variable once that `id` names, itself or in a function that it calls. */
static uint64_t local_memory_of(const struct ids *ids, struct id *id, uint32_t kernel)
{
    if (id->counted_for == kernel)
        return 0;
    id->counted_for = kernel;
    if (id->definition.opcode == OP_SPEC_CONSTANT_OP)
        return local_memory_of(ids, id_in(ids, &id->definition, 3), kernel);
    uint64_t total = id->local_size;
    for (struct instruction each = id->definition; id->definition.opcode == OP_FUNCTION &&
                                                   spirv_next(ids->spirv, &each) &&
                                                   each.opcode != OP_FUNCTION_END;)
        if (names_a_global(each.opcode))
            total = add_saturating(total, local_memory_of(ids, id_in(ids, &each, 2), kernel));
    return total;
}

static bool add_parameter(struct routine *routine, const struct ids *ids, const struct id *type)
{
    struct parameter *all =
        realloc(routine->parameters, (routine->parameter_count + 1) * sizeof *all);
    if (!all)
        return false;
    enum parameter_kind kind = PARAMETER_VALUE;
    /* A structure that is passed by value comes as a pointer to the function's own memory. */
    if (type->is_pointer && type->storage == STORAGE_FUNCTION)
        type = type->pointee;
    else if (type->is_pointer)
        kind = type->storage == STORAGE_WORKGROUP ? PARAMETER_LOCAL : PARAMETER_POINTER;
    const bool is_known = type->alignment && type->size <= LARGEST_PARAMETER;
    const size_t size = is_known ? type->size : 0;
    routine->uses |= is_known ? 0 : USES_UNKNOWN_TYPE;
    routine->parameters = all;
    all[routine->parameter_count++] = (struct parameter){kind, routine->arguments_size, size};
    routine->arguments_size += round_up(size, sizeof(void *));
    return true;
}

static void read_modes(struct routine *routine, const struct spirv *spirv)
{
    for (struct instruction each = {0}; spirv_next(spirv, &each) && each.opcode != OP_DECORATE;) {
        if (each.opcode != OP_EXECUTION_MODE || spirv_operand(&each, 0) != routine->function)
            continue;
        if (spirv_operand(&each, 1) == MODE_SUB_GROUP_SIZE)
            routine->sub_group_size = spirv_operand(&each, 2);
        for (uint32_t axis = 0; axis < 3 && spirv_operand(&each, 1) == MODE_LOCAL_SIZE; axis++)
            routine->group_size[axis] = spirv_operand(&each, 2 + axis);
    }
}

static bool read_routine(struct routine *routine, const struct ids *ids,
                         const struct instruction *entry_point)
{
    struct id *function = id_in(ids, entry_point, 1);
    routine->function = spirv_operand(entry_point, 1);
    routine->uses = uses_of(ids, function);
    routine->local_memory = local_memory_of(ids, function, routine->function);
    read_modes(routine, ids->spirv);
    for (struct instruction each = function->definition;
         each.operands && spirv_next(ids->spirv, &each) && each.opcode != OP_FUNCTION_END;)
        if (each.opcode == OP_FUNCTION_PARAMETER &&
            !add_parameter(routine, ids, id_in(ids, &each, 0)))
            return false;
    return true;
}

bool routines_read(struct routine **list, const struct ids *ids)
{
    bool has_memory = true;
    for (struct instruction each = {0}; has_memory && spirv_next(ids->spirv, &each);)
        if (each.opcode == OP_ENTRY_POINT)
            has_memory =
                routines_add(list, spirv_string(&each, 2)) && read_routine(*list, ids, &each);
    return has_memory;
}

/* SYCL names a kernel by the mangled name of a type. A program that has such names has the C++
 * library too, though under Python perhaps not in the global scope. */
static char *title_of(const char *name)
{
    typedef char *demangle_function(const char *name, char *buffer, size_t *size, int *status);
    const char *prefix = "_ZTS";
    void *library =
        starts_with(name, prefix) ? dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD) : NULL;
    demangle_function *demangle =
        library ? AS_FUNCTION(demangle_function *, dlsym(library, "__cxa_demangle")) : NULL;
    char *title = demangle ? demangle(name + strlen(prefix), NULL, NULL, NULL) : NULL;
    if (library)
        dlclose(library);
    title = title ? title : strdup(name);
    /* A lambda's name can run to pages, and the start says most. The hash keeps titles apart, since
     * a user waives a kernel by its title. */
    const struct label end = label_of("...%08" PRIx32, (uint32_t)hash_string(0, name));
    if (title && strlen(title) > LONGEST_TITLE)
        memcpy(title + LONGEST_TITLE - strlen(end.chars), end.chars, strlen(end.chars) + 1);
    return title;
}

bool routines_add(struct routine **list, const char *name)
{
    struct routine *routine = malloc(sizeof *routine);
    if (!routine)
        return false;
    *routine = (struct routine){.next = *list, .name = strdup(name), .title = title_of(name)};
    *list = routine;
    return routine->name && routine->title;
}

void routines_free(struct routine *list)
{
    for (struct routine *next; list; list = next) {
        next = list->next;
        free(list->name);
        free(list->title);
        free(list->parameters);
        free(list);
    }
}

uint32_t routine_sub_group(const struct routine *routine)
{
    return routine->sub_group_size ? routine->sub_group_size : USUAL_SUB_GROUP;
}

ze_result_t routine_group_refusal(const struct routine *routine, const uint32_t size[3])
{
    if (!size[0] || !size[1] || !size[2])
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    const uint64_t items = min_u64((uint64_t)size[0] * size[1], UINT32_MAX) * size[2];
    const bool differs = routine->group_size[0] &&
                         memcmp(size, routine->group_size, sizeof routine->group_size) != 0;
    return items > LARGEST_GROUP || differs ? ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION
                                            : ZE_RESULT_SUCCESS;
}

ze_result_t routine_module_refusal(const struct routine *routine, const char *flags,
                                   struct text *log)
{
    const struct card *card = profile->card;
    const uint32_t sub_group = routine_sub_group(routine);
    if (sub_group < card->least_sub_group || sub_group > USUAL_SUB_GROUP ||
        (sub_group & (sub_group - 1))) {
        text_printf(log, "error: the kernel %s requires sub-groups of %u, which this card lacks",
                    routine->title, sub_group);
        return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
    }
    /* Intel's compiler has flags to emulate double, and to put off the error until the launch. */
    const bool has_doubles = card->has_doubles || (flags && strstr(flags, "-fp64-"));
    if ((routine->uses & USES_DOUBLES) && !has_doubles) {
        text_printf(log, "error: the kernel %s computes with double, which this card lacks",
                    routine->title);
        return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
    }
    if (routine->local_memory <= card->local_memory)
        return ZE_RESULT_SUCCESS;
    text_printf(
        log, "error: the kernel %s needs %" PRIu64 " bytes of local memory, and this card has %u",
        routine->title, routine->local_memory, card->local_memory);
    return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
}
