/* Asks a driver for its page sizes, through the function that it is given. */
#pragma once

#include "common/driver/pages.h"

#include <level_zero/ze_api.h>
#include <level_zero/ze_ddi.h>

struct page_source {
    ze_pfnVirtualMemQueryPageSize_t query;
    ze_context_handle_t context;
    ze_device_handle_t device;
    enum large_pages restored;
};

/* 0 when the driver cannot be asked or does not answer. */
size_t pages_size_for(const struct page_source *source, size_t size);

/* The smallest size, not below `size`, that is a multiple of its own page size; 0 if none. */
size_t pages_legal_size(const struct page_source *source, size_t size);

struct pages pages_learn(const struct page_source *source);
