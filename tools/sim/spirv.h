/* SPIR-V, the portable form of a kernel: a header, and then instructions of 32-bit words. Nothing
 * here reads outside a module, however it is damaged. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SPIRV_MAGIC = 0x07230203,
    SPIRV_HEADER_WORDS = 5,
    SPIRV_BOUND_WORD = 3 /* of the header: every id is below it */
};

/* The numbers in this file are the specification's. */
enum spirv_opcode {
    OP_UNDEF = 1,
    OP_SOURCE = 3,
    OP_EXT_INST = 12,
    OP_ENTRY_POINT = 15,
    OP_EXECUTION_MODE = 16,
    OP_CAPABILITY = 17,
    OP_TYPE_BOOL = 20,
    OP_TYPE_INT = 21,
    OP_TYPE_FLOAT = 22,
    OP_TYPE_VECTOR = 23,
    OP_TYPE_ARRAY = 28,
    OP_TYPE_STRUCT = 30,
    OP_TYPE_POINTER = 32,
    OP_TYPE_FORWARD_POINTER = 39,
    OP_CONSTANT = 43,
    OP_CONSTANT_COMPOSITE = 44,
    OP_CONSTANT_NULL = 46,
    OP_SPEC_CONSTANT_TRUE = 48,
    OP_SPEC_CONSTANT_FALSE = 49,
    OP_SPEC_CONSTANT = 50,
    OP_SPEC_CONSTANT_OP = 52,
    OP_FUNCTION = 54,
    OP_FUNCTION_PARAMETER = 55,
    OP_FUNCTION_END = 56,
    OP_FUNCTION_CALL = 57,
    OP_VARIABLE = 59,
    OP_LOAD = 61,
    OP_ACCESS_CHAIN = 65,
    OP_IN_BOUNDS_PTR_ACCESS_CHAIN = 70,
    OP_DECORATE = 71,
    OP_CONVERT_U_TO_PTR = 120,
    OP_PTR_CAST_TO_GENERIC = 121,
    OP_BITCAST = 124,
    OP_F_ADD = 129,
    OP_F_MOD = 141,
    OP_CONTROL_BARRIER = 224,
    OP_BRANCH_CONDITIONAL = 250,
    OP_SWITCH = 251,
    OP_GROUP_ALL = 261,
    OP_GROUP_S_MAX = 271,
    OP_GROUP_NON_UNIFORM_ELECT = 333,
    OP_GROUP_NON_UNIFORM_QUAD_SWAP = 366,
    OP_GROUP_NON_UNIFORM_ROTATE = 4431,
    OP_SUB_GROUP_SHUFFLE_INTEL = 5571,
    OP_SUB_GROUP_BLOCK_WRITE_INTEL = 5576,
    OP_GROUP_I_MUL = 6401,
    OP_GROUP_LOGICAL_XOR = 6408
};

enum spirv_capability {
    CAPABILITY_SUB_GROUP_DISPATCH = 58,
    CAPABILITY_VECTOR_COMPUTE = 5617 /* ESIMD */
};

enum spirv_decoration {
    DECORATION_SPEC_ID = 1,
    DECORATION_PACKED = 10,
    DECORATION_BUILT_IN = 11,
    DECORATION_CONSTANT = 22,
    DECORATION_LINKAGE = 41,
    DECORATION_EARLIER_HOST_ACCESS = 6147,
    DECORATION_HOST_ACCESS = 6188
};

enum spirv_storage {
    STORAGE_WORKGROUP = 4,
    STORAGE_GLOBAL = 5,
    STORAGE_FUNCTION = 7
};

enum spirv_mode {
    MODE_LOCAL_SIZE = 17,
    MODE_SUB_GROUP_SIZE = 35
};

struct spirv {
    uint32_t *words; /* from malloc */
    size_t count;
};

struct instruction {
    uint32_t opcode;
    uint32_t operand_count;
    uint32_t *operands;
};

bool spirv_has_header(const void *bytes, size_t size);

/* Moves to the next instruction, or from a zeroed one to the first. False at the end. */
bool spirv_next(const struct spirv *spirv, struct instruction *instruction);

bool spirv_needs(const struct spirv *spirv, enum spirv_capability capability);

/* Of the word that follows the instruction. */
size_t spirv_index_after(const struct spirv *spirv, const struct instruction *instruction);

/* These give 0 and "" for what the instruction does not have. */
uint32_t spirv_operand(const struct instruction *instruction, uint32_t index);
const char *spirv_string(const struct instruction *instruction, uint32_t index);
