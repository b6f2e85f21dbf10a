/* What follows from a device's page sizes, learnt only by asking it. */
#pragma once

#include "util/basics.h"

#include <level_zero/ze_api.h>
#include <level_zero/ze_ddi.h>

struct page_source {
    ze_pfnVirtualMemQueryPageSize_t query;
    ze_context_handle_t context;
    ze_device_handle_t device;
};

/* Intel's driver aborts the process when asked about a size that wraps round once aligned. */
#define LARGEST_SIZE_TO_ASK (SIZE_MAX / 2)

/* 0 when the driver cannot be asked or does not answer. */
size_t pages_size_for(const struct page_source *source, size_t size);

/* The smallest size, not below `size`, that is a multiple of its own page size; 0 if none. */
size_t pages_legal_size(const struct page_source *source, size_t size);

/* The smallest size from which pages stay larger than for 1 byte; 0 if they never do. */
size_t pages_first_step(const struct page_source *source);
