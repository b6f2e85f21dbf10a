/* The SPIR-V modules that one zeModuleCreate links together. The simulator's "native binary" is the
 * same parts, packed, so that a program which caches its binaries still gets kernels that run. */
#pragma once

#include "sim/spirv.h"

#include <level_zero/ze_api.h>

struct parts {
    struct spirv *items;
    size_t count;
};

/* Copies them, with their specialization constants set. There are none if the description holds
 * anything but SPIR-V or a packed binary. False without memory. */
bool parts_read(struct parts *parts, const ze_module_desc_t *desc);

/* Gives memory from malloc, or NULL. */
void *parts_pack(const struct parts *parts, size_t *size);

void parts_free(struct parts *parts);
