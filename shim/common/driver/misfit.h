/* Which argument of a call a release of the driver refuses, for not fitting its page. */
#pragma once

#include "common/driver/facts.h"

enum misfit {
    MISFIT_NONE,
    MISFIT_SIZE,
    MISFIT_ADDRESS,
    MISFIT_OFFSET
};

/* Whether `driver` asks no more of this call's size than a multiple of CPU_PAGE. */
bool misfit_counts_cpu_pages(const struct driver *driver, const struct call *call,
                             const struct facts *facts);

/* For a Reserve, Create, Map or Unmap that is sent with `size`: its own, or the legal one. */
bool misfit_of_size(const struct driver *driver, const struct call *call, const struct facts *facts,
                    size_t size);
bool misfit_of_address(const struct driver *driver, const struct call *call,
                       const struct facts *facts, size_t size);

/* The first fault that the call's own driver, without its switch, finds in the call as it is. */
enum misfit misfit_as_released(const struct call *call, const struct facts *facts);

static inline size_t misfit_page(const struct call *call, const struct facts *facts, size_t size)
{
    return size == call->size ? facts->of_size.page : facts->of_size.legal_page;
}
