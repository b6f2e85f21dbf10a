#include "sim/spirv.h"

#include <string.h>

bool spirv_has_header(const void *bytes, size_t size)
{
    const uint32_t magic = SPIRV_MAGIC;
    return size >= SPIRV_HEADER_WORDS * sizeof magic && memcmp(bytes, &magic, sizeof magic) == 0;
}

size_t spirv_index_after(const struct spirv *spirv, const struct instruction *instruction)
{
    return instruction->operands
               ? (size_t)(instruction->operands - spirv->words) + instruction->operand_count
               : SPIRV_HEADER_WORDS;
}

bool spirv_next(const struct spirv *spirv, struct instruction *instruction)
{
    const size_t at = spirv_index_after(spirv, instruction);
    const uint32_t length = at < spirv->count ? spirv->words[at] >> 16 : 0;
    if (length == 0 || length > spirv->count - at)
        return false;
    *instruction =
        (struct instruction){spirv->words[at] & 0xffff, length - 1, spirv->words + at + 1};
    return true;
}

uint32_t spirv_operand(const struct instruction *instruction, uint32_t index)
{
    return index < instruction->operand_count ? instruction->operands[index] : 0;
}

const char *spirv_string(const struct instruction *instruction, uint32_t index)
{
    if (index >= instruction->operand_count)
        return "";
    const char *string = (const char *)(instruction->operands + index);
    return memchr(string, 0, (instruction->operand_count - index) * sizeof(uint32_t)) ? string : "";
}

bool spirv_needs(const struct spirv *spirv, enum spirv_capability capability)
{
    for (struct instruction each = {0}; spirv_next(spirv, &each) && each.opcode == OP_CAPABILITY;)
        if (spirv_operand(&each, 0) == capability)
            return true;
    return false;
}
