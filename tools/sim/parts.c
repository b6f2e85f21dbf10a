/* A packed binary is MARK, and then each part behind its size in bytes, as a uint64_t. */
#include "sim/parts.h"

#include "common/contract/calls.h"
#include "sim/spirv_edit.h"

#include <stdlib.h>
#include <string.h>

static const char MARK[16] = "zealign SPIR-V\n";

enum reading {
    READ_SPIRV,
    READ_SOMETHING_ELSE,
    READ_WITHOUT_MEMORY
};

static enum reading add(struct parts *parts, const void *bytes, size_t size,
                        const ze_module_constants_t *constants)
{
    if (!bytes || !spirv_has_header(bytes, size))
        return READ_SOMETHING_ELSE;
    struct spirv *items = realloc(parts->items, (parts->count + 1) * sizeof *items);
    if (!items)
        return READ_WITHOUT_MEMORY;
    parts->items = items;
    struct spirv *part = &items[parts->count++];
    *part = (struct spirv){malloc(size), size / sizeof(uint32_t)};
    if (!part->words)
        return READ_WITHOUT_MEMORY;
    memcpy(part->words, bytes, size);
    for (uint32_t i = 0; constants && i < constants->numConstants; i++)
        spirv_specialize(part, constants->pConstantIds[i], constants->pConstantValues[i]);
    return READ_SPIRV;
}

static enum reading unpack(struct parts *parts, const uint8_t *bytes, size_t size)
{
    enum reading reading = READ_SPIRV;
    uint64_t part_size;
    for (size_t at = sizeof MARK; at < size && reading == READ_SPIRV; at += part_size) {
        if (size - at < sizeof part_size)
            return READ_SOMETHING_ELSE;
        memcpy(&part_size, bytes + at, sizeof part_size);
        at += sizeof part_size;
        reading =
            part_size <= size - at ? add(parts, bytes + at, part_size, NULL) : READ_SOMETHING_ELSE;
    }
    return reading;
}

static enum reading read_input(struct parts *parts, const uint8_t *bytes, size_t size,
                               const ze_module_constants_t *constants)
{
    const bool is_packed = bytes && size >= sizeof MARK && memcmp(bytes, MARK, sizeof MARK) == 0;
    return is_packed ? unpack(parts, bytes, size) : add(parts, bytes, size, constants);
}

bool parts_read(struct parts *parts, const ze_module_desc_t *desc)
{
    const ze_module_program_exp_desc_t *several =
        chain_find(desc->pNext, ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC);
    *parts = (struct parts){0};
    enum reading reading =
        several ? READ_SPIRV
                : read_input(parts, desc->pInputModule, desc->inputSize, desc->pConstants);
    for (uint32_t i = 0; several && i < several->count && reading == READ_SPIRV; i++)
        reading = read_input(parts, several->pInputModules[i], several->inputSizes[i],
                             several->pConstants ? several->pConstants[i] : NULL);
    if (reading != READ_SPIRV)
        parts_free(parts);
    return reading != READ_WITHOUT_MEMORY;
}

void *parts_pack(const struct parts *parts, size_t *size)
{
    *size = sizeof MARK;
    for (size_t i = 0; i < parts->count; i++)
        *size += sizeof(uint64_t) + parts->items[i].count * sizeof(uint32_t);
    char *packed = malloc(*size);
    if (!packed)
        return NULL;
    char *end = mempcpy(packed, MARK, sizeof MARK);
    for (size_t i = 0; i < parts->count; i++) {
        const uint64_t part_size = parts->items[i].count * sizeof(uint32_t);
        end = mempcpy(end, &part_size, sizeof part_size);
        end = mempcpy(end, parts->items[i].words, part_size);
    }
    return packed;
}

void parts_free(struct parts *parts)
{
    for (size_t i = 0; i < parts->count; i++)
        free(parts->items[i].words);
    free(parts->items);
    *parts = (struct parts){0};
}
