/* Hands a call to the real loader. */
#pragma once

#include "common/core/call.h"
#include "live/loader.h"

/* The caller's pointers, which are passed on as they are, and read only after a success. */
struct pointers {
    ze_physical_mem_desc_t *desc;
    const ze_memory_free_ext_desc_t *free_desc;
    ze_physical_mem_handle_t *physical;
    void **address;
    ze_memory_access_attribute_t *access;
    size_t *size; /* a page size, or the extent of an access attribute */
};

/* As the call's plan says: as it is, with another size, map by map, or not at all. */
ze_result_t forward(const struct loader *loader, struct call *call,
                    const struct pointers *pointers);
