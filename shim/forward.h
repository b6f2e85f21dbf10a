/* Hands a call to the real loader. */
#pragma once

#include "call.h"
#include "loader.h"

/* The caller's pointers, which are passed on as they are, and read only after a success. */
struct pointers {
    ze_physical_mem_desc_t *desc;
    ze_physical_mem_handle_t *physical;
    void **address;
    ze_memory_access_attribute_t *access;
    size_t *extent;
};

ze_result_t forward_unchanged(const struct loader *loader, const struct call *call,
                              const struct pointers *pointers);

/* As the call's plan says: with another size, map by map, or not at all. */
ze_result_t forward_as_planned(const struct loader *loader, struct call *call,
                               const struct pointers *pointers);
