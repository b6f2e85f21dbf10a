#include "sim/spirv_ids.h"

#include "common/base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_IDS = 1 << 22,
    FIRST_SUB_GROUP_BUILT_IN = 36,
    LAST_SUB_GROUP_BUILT_IN = 41
};

struct id *id_in(const struct ids *ids, const struct instruction *instruction, uint32_t index)
{
    const uint32_t id = spirv_operand(instruction, index);
    return &ids->items[id < ids->count ? id : 0];
}

uint32_t id_value(const struct id *id)
{
    const bool is_number =
        id->definition.opcode == OP_CONSTANT || id->definition.opcode == OP_CONSTANT_NULL;
    return is_number ? spirv_operand(&id->definition, 2) : UINT32_MAX;
}

static void lay_out_structure(const struct ids *ids, const struct instruction *instruction)
{
    struct id *type = id_in(ids, instruction, 0);
    uint64_t size = 0, alignment = 1;
    for (uint32_t i = 1; i < instruction->operand_count; i++) {
        const struct id *member = id_in(ids, instruction, i);
        if (!member->alignment)
            return;
        const uint64_t member_alignment = type->is_packed ? 1 : member->alignment;
        size = round_up(size, member_alignment) + member->size;
        alignment = max_u64(alignment, member_alignment);
    }
    type->size = round_up(size, alignment);
    type->alignment = alignment;
}

static void read_type(const struct ids *ids, const struct instruction *instruction)
{
    struct id *type = id_in(ids, instruction, 0);
    const struct id *element = id_in(ids, instruction, 1);
    const uint32_t second = spirv_operand(instruction, 1), third = spirv_operand(instruction, 2);
    switch (instruction->opcode) {
    case OP_TYPE_BOOL:
        type->size = type->alignment = 1;
        break;
    case OP_TYPE_INT:
    case OP_TYPE_FLOAT:
        type->size = type->alignment = second / 8;
        type->is_double = instruction->opcode == OP_TYPE_FLOAT && second == 64;
        break;
    case OP_TYPE_VECTOR:
        type->size = type->alignment = element->size * (third == 3 ? 4 : third);
        type->is_double = element->is_double;
        break;
    case OP_TYPE_ARRAY:
        type->size = element->size * id_value(id_in(ids, instruction, 2));
        type->alignment = element->alignment;
        break;
    case OP_TYPE_STRUCT:
        lay_out_structure(ids, instruction);
        break;
    case OP_TYPE_POINTER:
    case OP_TYPE_FORWARD_POINTER:
        *type = (struct id){.size = sizeof(void *),
                            .alignment = sizeof(void *),
                            .is_pointer = true,
                            .storage = second,
                            .pointee = id_in(ids, instruction, 2)};
        break;
    default:
        break;
    }
}

static void read_decoration(const struct ids *ids, const struct instruction *instruction)
{
    struct id *target = id_in(ids, instruction, 0);
    const uint32_t value = spirv_operand(instruction, 2);
    switch (spirv_operand(instruction, 1)) {
    case DECORATION_PACKED:
        target->is_packed = true;
        break;
    case DECORATION_BUILT_IN:
        target->is_sub_group_built_in =
            value >= FIRST_SUB_GROUP_BUILT_IN && value <= LAST_SUB_GROUP_BUILT_IN;
        break;
    case DECORATION_CONSTANT:
        target->is_read_only = true;
        break;
    case DECORATION_LINKAGE:
        target->linked_name = spirv_string(instruction, 2);
        break;
    case DECORATION_HOST_ACCESS:
    case DECORATION_EARLIER_HOST_ACCESS:
        target->host_name = spirv_string(instruction, 3);
        break;
    default:
        break;
    }
}

static bool defines_a_value(uint32_t opcode)
{
    return opcode == OP_CONSTANT || opcode == OP_CONSTANT_COMPOSITE || opcode == OP_CONSTANT_NULL ||
           opcode == OP_SPEC_CONSTANT_OP || opcode == OP_UNDEF || opcode == OP_FUNCTION;
}

static void read_variable(const struct ids *ids, const struct instruction *instruction)
{
    const struct id *type = id_in(ids, instruction, 0);
    if (type->is_pointer && type->storage == STORAGE_WORKGROUP)
        id_in(ids, instruction, 1)->local_size = type->pointee->size;
}

bool ids_read(struct ids *ids, const struct spirv *spirv)
{
    const size_t count = min_u64(spirv->words[SPIRV_BOUND_WORD], MOST_IDS) + 1;
    *ids = (struct ids){spirv, calloc(count, sizeof *ids->items), count};
    for (struct instruction each = {0}; ids->items && spirv_next(spirv, &each);) {
        if (each.opcode == OP_DECORATE)
            read_decoration(ids, &each);
        else if (each.opcode == OP_VARIABLE)
            read_variable(ids, &each);
        else if (defines_a_value(each.opcode))
            id_in(ids, &each, 1)->definition = each;
        else
            read_type(ids, &each);
    }
    return ids->items != NULL;
}

/* A member is defined before what holds it, which bounds the recursion. */
static bool write_members(const struct ids *ids, const struct instruction *composite, char *bytes,
                          size_t room)
{
    const bool is_packed = id_in(ids, composite, 0)->is_packed;
    uint64_t offset = 0;
    for (uint32_t i = 2; i < composite->operand_count; i++) {
        const struct id *member = id_in(ids, composite, i),
                        *type = id_in(ids, &member->definition, 0);
        if (!member->definition.operands || member->definition.operands >= composite->operands)
            return false;
        offset = round_up(offset, is_packed ? 1 : type->alignment);
        if (offset > room || !id_write_constant(ids, member, bytes + offset, room - offset))
            return false;
        offset += type->size;
    }
    return true;
}

bool id_write_constant(const struct ids *ids, const struct id *constant, char *bytes, size_t room)
{
    const struct instruction *definition = &constant->definition;
    if (definition->opcode == OP_CONSTANT_COMPOSITE)
        return write_members(ids, definition, bytes, room);
    if (definition->opcode != OP_CONSTANT)
        return definition->opcode == OP_CONSTANT_NULL || definition->opcode == OP_UNDEF;
    const uint32_t words[] = {spirv_operand(definition, 2), spirv_operand(definition, 3)};
    const uint64_t size = id_in(ids, definition, 0)->size;
    if (size > min_u64(room, sizeof words))
        return false;
    memcpy(bytes, words, size);
    return true;
}
