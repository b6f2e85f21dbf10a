/* Names return addresses, each once. These call the host's malloc, so hold no lock of ours. */
#pragma once

#include "common/contract/frames.h"

/* For a stack that has just been taken. If another module now lies at an address that has been
 * named, a new epoch begins, in which all are named afresh. */
void frame_cache_check(const void *const *addresses, size_t depth);
uint64_t frame_cache_epoch(void);

/* Its strings are good for ever. Generated code, and a module that has been unloaded, keep only
 * their address. */
struct frame frame_cache_name(const void *address);

/* Only the module's path, which is for use at once. Nothing is kept. */
const char *frame_cache_module(const void *address);

/* A hash of its module and offset, wherever that is loaded. Nothing is kept. */
uint64_t frame_cache_place(const void *address);
