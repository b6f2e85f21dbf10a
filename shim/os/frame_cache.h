/* Names return addresses, each once. `unloads` is what modules_unloaded gave when the address was
 * taken. These call the host's malloc, so hold no lock of ours. */
#pragma once

#include "common/contract/frames.h"

/* Its strings are good for ever. Generated code, and a module that has been unloaded, keep only
 * their address. */
struct frame frame_cache_name(const void *address, uint64_t unloads);

/* Only the module's path, which is for use at once. Nothing is kept. */
const char *frame_cache_module(const void *address, uint64_t unloads);

/* A hash of its module and offset, wherever that is loaded. Nothing is kept. */
uint64_t frame_cache_place(const void *address, uint64_t unloads);
