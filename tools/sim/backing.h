/* The bytes of physical memory: sparse, and the same through every mapping. Hold the lock. */
#pragma once

#include <level_zero/ze_api.h>
#include <stdbool.h>

struct backing {
    struct arena *arena;
    uint64_t offset;
    size_t size;
};

/* Objects share one file, or thousands of them would use up the host's descriptors. One that is
 * `exportable` gets its own. */
bool backing_create(struct backing *backing, size_t size, bool exportable);
bool backing_import(struct backing *backing, size_t size, int descriptor);

/* Puts a new descriptor in the pNext chain, if that asks for one. */
ze_result_t backing_export(const struct backing *backing, void *chain);

/* An IPC handle names the file by its process and descriptor, so any backing can have one. */
void backing_name(const struct backing *backing, ze_ipc_mem_handle_t *handle);
bool backing_open(struct backing *backing, const ze_ipc_mem_handle_t *handle);

/* Maps at `address`, or anywhere for NULL. Returns NULL on failure. */
void *backing_map(const struct backing *backing, size_t offset, size_t size, void *address);
void backing_release(struct backing *backing);

/* After a fork, or parent and child would hand out, and punch out, the same offsets. */
void backing_leave_common(void);

/* Address space that holds nothing, at `address` or anywhere for NULL. NULL on failure. */
void *backing_map_nothing(void *address, size_t size);

/* The same at the page that holds `address`, or NULL if any of that range is in use. */
void *backing_map_nothing_if_free(void *address, size_t size);
