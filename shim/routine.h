/* A short way for the calls of a healthy program, when no record of them is wanted.
 *
 * A call is routine if no fix would change it and no rule can fault it unless the driver does.
 * Such a call only updates the ledger. The driver's system calls leave our code cold, so the full
 * way costs three times as much. Any doubt, and any failure, takes the full way. */
#pragma once

#include "loader.h"

struct routine {
    ze_result_t result; /* a success only if the call is over and done with */
    bool was_sent;      /* the driver has answered, and must not be asked again */
    uint64_t seq;       /* the number that the call has taken, if any */
};

#define NOT_ROUTINE ((struct routine){.result = ZE_RESULT_ERROR_UNKNOWN})

struct routine routine_reserve(const struct loader *loader, ze_context_handle_t context,
                               const void *hint, size_t size, void **address);
struct routine routine_create(const struct loader *loader, ze_context_handle_t context,
                              ze_device_handle_t device, ze_physical_mem_desc_t *desc,
                              ze_physical_mem_handle_t *physical);
struct routine routine_map(const struct loader *loader, ze_context_handle_t context,
                           const void *address, size_t size, ze_physical_mem_handle_t physical,
                           size_t offset, ze_memory_access_attribute_t access);
struct routine routine_unmap(const struct loader *loader, ze_context_handle_t context,
                             const void *address, size_t size);
struct routine routine_free(const struct loader *loader, ze_context_handle_t context,
                            const void *address, size_t size);
struct routine routine_destroy(const struct loader *loader, ze_context_handle_t context,
                               ze_physical_mem_handle_t physical);
