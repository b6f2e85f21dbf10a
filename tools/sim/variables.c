#include "sim/variables.h"

#include "sim/profile.h"
#include "sim/say.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* SYCL's device library leaves the first failed `assert` in this variable, and lets the kernel go
 * on. */
#define ASSERTION_NAME "SPIR_AssertHappenedMem"

/* Pages cost nothing until they are touched. */
#define UNKNOWN_SIZE (256 * MIB)

struct assertion {
    int32_t has_failed;
    char expression[257], file[257], function[129];
    int32_t line;
};

static struct variable *add(struct variable **list, const char *name, const char *alias,
                            size_t size)
{
    const size_t name_size = strlen(name) + 1, alias_size = strlen(alias) + 1;
    struct variable *variable = malloc(sizeof *variable + name_size + alias_size);
    void *bytes = variable ? mmap(NULL, size, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                           : MAP_FAILED;
    if (bytes == MAP_FAILED) {
        free(variable);
        return NULL;
    }
    *variable = (struct variable){.next = *list, .home = HOME_EITHER, .size = size, .bytes = bytes};
    memcpy(variable->name, name, name_size);
    variable->alias = memcpy(variable->name + name_size, alias, alias_size);
    return *list = variable;
}

struct variable *variables_add_unknown(struct variable **list, const char *name)
{
    return add(list, name, name, UNKNOWN_SIZE);
}

/* `definition` is the OpVariable, whose fourth operand is its first value. */
static enum variable_home initialise(struct variable *variable, const struct ids *ids,
                                     const struct instruction *definition)
{
    const struct id *id = id_in(ids, definition, 1);
    const bool has_value = definition->operand_count > 3;
    if (has_value &&
        !id_write_constant(ids, id_in(ids, definition, 3), variable->bytes, variable->size))
        return HOME_ENGINE;
    if (id->host_name || strcmp(variable->name, ASSERTION_NAME) == 0)
        return HOME_SIMULATOR;
    return has_value && id->is_read_only ? HOME_EITHER : HOME_ENGINE;
}

bool variables_read(struct variable **list, const struct ids *ids)
{
    for (struct instruction each = {0};
         spirv_next(ids->spirv, &each) && each.opcode != OP_FUNCTION;) {
        const struct id *type = id_in(ids, &each, 0), *id = id_in(ids, &each, 1);
        const char *name = id->linked_name ? id->linked_name : id->host_name;
        const bool is_named_global =
            each.opcode == OP_VARIABLE && type->storage == STORAGE_GLOBAL && name;
        if (!is_named_global)
            continue;
        struct variable *variable = add(list, name, id->host_name ? id->host_name : name,
                                        type->pointee->size ? type->pointee->size : UNKNOWN_SIZE);
        if (!variable)
            return false;
        variable->id = spirv_operand(&each, 1);
        variable->home = initialise(variable, ids, &each);
    }
    return true;
}

struct variable *variables_find(struct variable *list, const char *name)
{
    while (list && strcmp(list->name, name) != 0 && strcmp(list->alias, name) != 0)
        list = list->next;
    return list;
}

void variables_check_assertions(const struct variable *list)
{
    for (const struct variable *each = list; each; each = each->next) {
        const bool is_assertion = each->home == HOME_SIMULATOR &&
                                  each->size >= sizeof(struct assertion) &&
                                  strcmp(each->name, ASSERTION_NAME) == 0;
        const struct assertion *assertion = is_assertion ? (void *)each->bytes : NULL;
        if (assertion && assertion->has_failed) {
            sim_say("%.256s:%d: in a kernel, the assertion `%.256s` failed", assertion->file,
                    assertion->line, assertion->expression);
            abort();
        }
    }
}

void variables_free(struct variable *list)
{
    for (struct variable *next; list; list = next) {
        next = list->next;
        munmap(list->bytes, list->size);
        free(list);
    }
}
