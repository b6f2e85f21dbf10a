/* What is known of each return address: its rule, its module and its name. Nothing here takes a
 * lock or calls malloc. */
#pragma once

#include "common/contract/frames.h"
#include "os/unwind_rule.h"

struct known_module;

struct known_frame {
    const struct known_module *module; /* NULL for generated code, and for garbage */
    struct unwind_rule rule;
    uint64_t place; /* a hash of the module and the offset, wherever that is loaded */
};

/* A library can be replaced by another at its address, so this makes sure that it is still there,
 * unless it is `checked`: the module of the frame before, or NULL. */
struct known_frame frame_cache_find(const void *address, const struct known_module *checked);

/* How often it has found a library gone. */
uint64_t frame_cache_unloads(void);

/* The path of the module that holds `address`, or "". It is good for ever. */
const char *frame_cache_module(const void *address);

/* Its strings are good for ever. Generated code keeps only its address. */
struct frame frame_cache_name(const void *address);
