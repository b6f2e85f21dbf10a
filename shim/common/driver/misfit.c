/* The checks that each release makes of sizes, addresses and offsets. */
#include "common/driver/misfit.h"

bool misfit_counts_cpu_pages(const struct driver *driver, const struct call *call,
                             const struct facts *facts)
{
    return facts->on_host || (call->id == CALL_RESERVE && driver_has(driver, RESERVES_CPU_PAGES));
}

bool misfit_of_size(const struct driver *driver, const struct call *call, const struct facts *facts,
                    size_t size)
{
    const size_t page = misfit_page(call, facts, size);
    if (misfit_counts_cpu_pages(driver, call, facts))
        return !is_multiple(size, CPU_PAGE);
    if (!page || (call->id == CALL_UNMAP && !driver_has(driver, CHECKS_UNMAP_SIZE)))
        return false;
    const bool slips_through =
        driver_has(driver, PASSES_CLEAR_PAGE_BIT) && size > page && !(size & page);
    return !is_multiple(size, page) && !slips_through;
}

bool misfit_of_address(const struct driver *driver, const struct call *call,
                       const struct facts *facts, size_t size)
{
    const size_t page = misfit_page(call, facts, size);
    const bool is_checked =
        driver_has(driver, CHECKS_ADDRESSES) && call_is(call->id, ON(MAP) | ON(UNMAP));
    return is_checked && page && !is_multiple(call->address, page);
}

enum misfit misfit_as_released(const struct call *call, const struct facts *facts)
{
    const struct driver *driver = facts->of_device.driver;
    if (misfit_of_size(driver, call, facts, call->size))
        return MISFIT_SIZE;
    if (misfit_of_address(driver, call, facts, call->size))
        return MISFIT_ADDRESS;
    const bool offset_is_checked = driver_has(driver, CHECKS_ADDRESSES) && facts->offset_page;
    return offset_is_checked && !is_multiple(call->offset, facts->offset_page) ? MISFIT_OFFSET
                                                                               : MISFIT_NONE;
}
