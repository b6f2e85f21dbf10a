/* What a SPIR-V module says of each of its ids: a type, a constant, a variable or a function. */
#pragma once

#include "sim/spirv.h"

struct id {
    uint64_t size, alignment; /* of a type; 0 where its layout is unknown */
    bool is_pointer, is_packed, is_double;
    uint32_t storage; /* of a pointer, with what it points to */
    const struct id *pointee;

    struct instruction definition; /* of a constant or a function */
    uint64_t local_size;           /* of a variable in a group's local memory */

    const char *linked_name, *host_name; /* these point into the module, or are NULL */
    bool is_read_only, is_sub_group_built_in;

    /* For whoever searches the functions. */
    bool is_searched;
    unsigned uses;
    uint32_t counted_for; /* the last kernel whose local memory counted it */
};

struct ids {
    const struct spirv *spirv;
    struct id *items; /* from malloc */
    size_t count;
};

/* False without memory. */
bool ids_read(struct ids *ids, const struct spirv *spirv);

/* The id that is this operand. No module uses id 0, so that stands in for any out of range. */
struct id *id_in(const struct ids *ids, const struct instruction *instruction, uint32_t index);

/* The low word of a constant number, or UINT32_MAX if the id is none. */
uint32_t id_value(const struct id *id);

/* Writes a constant over zeros, within `room`. False if that takes more than numbers. */
bool id_write_constant(const struct ids *ids, const struct id *constant, char *bytes, size_t room);
