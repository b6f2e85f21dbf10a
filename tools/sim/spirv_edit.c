#include "sim/spirv_edit.h"

#include "common/base/macros.h"
#include "common/base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    LANGUAGE_UNKNOWN = 0,
    LANGUAGE_OPENCL_CPP = 4
};

static uint32_t first_word(enum spirv_opcode opcode, uint32_t operand_count)
{
    return (operand_count + 1) << 16 | opcode;
}

static size_t size_of_number(const struct spirv *spirv, uint32_t type)
{
    for (struct instruction each = {0}; spirv_next(spirv, &each);) {
        const bool is_number = each.opcode == OP_TYPE_INT || each.opcode == OP_TYPE_FLOAT;
        if (is_number && spirv_operand(&each, 0) == type)
            return spirv_operand(&each, 1) / 8;
    }
    return 0;
}

static void set_constant(struct spirv *spirv, uint32_t constant, const void *value)
{
    for (struct instruction each = {0}; spirv_next(spirv, &each) && each.opcode != OP_FUNCTION;) {
        if (each.operand_count < 2 || each.operands[1] != constant)
            continue;
        if (each.opcode == OP_SPEC_CONSTANT_TRUE || each.opcode == OP_SPEC_CONSTANT_FALSE) {
            each.operands[-1] =
                first_word(*(const char *)value ? OP_SPEC_CONSTANT_TRUE : OP_SPEC_CONSTANT_FALSE,
                           each.operand_count);
        } else if (each.opcode == OP_SPEC_CONSTANT) {
            const size_t room = (each.operand_count - 2) * sizeof(uint32_t);
            memset(each.operands + 2, 0, room);
            memcpy(each.operands + 2, value,
                   min_u64(room, size_of_number(spirv, each.operands[0])));
        }
    }
}

void spirv_specialize(struct spirv *spirv, uint32_t id, const void *value)
{
    for (struct instruction each = {0}; spirv_next(spirv, &each) && each.opcode != OP_FUNCTION;) {
        const bool gives_id =
            each.opcode == OP_DECORATE && spirv_operand(&each, 1) == DECORATION_SPEC_ID;
        if (gives_id && spirv_operand(&each, 2) == id)
            set_constant(spirv, each.operands[0], value);
    }
}

static bool insert(struct spirv *spirv, size_t at, const uint32_t *words, size_t count)
{
    uint32_t *all = realloc(spirv->words, (spirv->count + count) * sizeof *all);
    if (!all)
        return false;
    memmove(all + at + count, all + at, (spirv->count - at) * sizeof *all);
    memcpy(all + at, words, count * sizeof *all);
    *spirv = (struct spirv){all, spirv->count + count};
    return true;
}

/* Capabilities come first in a module, and modes right after the entry points. */
bool spirv_require_sub_group(struct spirv *spirv, uint32_t function, uint32_t size)
{
    const uint32_t capability[] = {first_word(OP_CAPABILITY, 1), CAPABILITY_SUB_GROUP_DISPATCH};
    const uint32_t mode[] = {first_word(OP_EXECUTION_MODE, 3), function, MODE_SUB_GROUP_SIZE, size};
    size_t modes_at = SPIRV_HEADER_WORDS;
    for (struct instruction each = {0}; spirv_next(spirv, &each) && each.opcode != OP_FUNCTION;)
        if (each.opcode == OP_ENTRY_POINT)
            modes_at = spirv_index_after(spirv, &each);
    return insert(spirv, modes_at, mode, COUNT_OF(mode)) &&
           insert(spirv, SPIRV_HEADER_WORDS, capability, COUNT_OF(capability));
}

/* Leaves `instruction` where spirv_next goes on to what followed it. */
static void erase(struct spirv *spirv, struct instruction *instruction)
{
    const size_t end = spirv_index_after(spirv, instruction),
                 length = instruction->operand_count + 1;
    memmove(spirv->words + end - length, spirv->words + end,
            (spirv->count - end) * sizeof(uint32_t));
    spirv->count -= length;
    *instruction = (struct instruction){.operands = spirv->words + end - length};
}

bool spirv_place_variable(struct spirv *spirv, uint32_t variable, const void *address)
{
    uint32_t long_type = 0, pointer_type = 0;
    struct instruction each = {0};
    while (!pointer_type && spirv_next(spirv, &each)) {
        if (each.opcode == OP_TYPE_INT && spirv_operand(&each, 1) == 64)
            long_type = each.operands[0];
        if (each.opcode == OP_VARIABLE && spirv_operand(&each, 1) == variable)
            pointer_type = each.operands[0];
        if (pointer_type || (each.opcode == OP_DECORATE && spirv_operand(&each, 0) == variable))
            erase(spirv, &each);
    }
    const size_t at = spirv_index_after(spirv, &each);
    const uint32_t number = spirv->words[SPIRV_BOUND_WORD]++;
    const uint32_t type = long_type ? long_type : spirv->words[SPIRV_BOUND_WORD]++;
    const uint32_t new_type[] = {first_word(OP_TYPE_INT, 3), type, 64, 0};
    const uint64_t bits = (uintptr_t)address;
    const uint32_t constant[] = {first_word(OP_CONSTANT, 4), type, number, (uint32_t)bits,
                                 (uint32_t)(bits >> 32)};
    const uint32_t pointer[] = {first_word(OP_SPEC_CONSTANT_OP, 4), pointer_type, variable,
                                OP_CONVERT_U_TO_PTR, number};
    return insert(spirv, at, pointer, COUNT_OF(pointer)) &&
           insert(spirv, at, constant, COUNT_OF(constant)) &&
           (long_type || insert(spirv, at, new_type, COUNT_OF(new_type)));
}

void spirv_name_language(struct spirv *spirv)
{
    for (struct instruction each = {0}; spirv_next(spirv, &each) && each.opcode != OP_FUNCTION;)
        if (each.opcode == OP_SOURCE && each.operand_count && each.operands[0] == LANGUAGE_UNKNOWN)
            each.operands[0] = LANGUAGE_OPENCL_CPP;
}
