/* A Create that is refused is sent again with the next legal size. */
#include "patch/create.h"
#include "patch/refusal.h"

/* Programs leave pNext uninitialised where that has done no harm, so it is read only after a driver
 * has read it. One without a build number may be too old for that. */
static bool is_import(const struct step *step, const ze_physical_mem_desc_t *desc)
{
    const struct facts *facts = &step->facts;
    const ze_result_t result = step->outcome.result;
    const bool was_read = facts_driver_has(facts, READS_CREATE_CHAIN) &&
                          driver_build(facts->of_device.driver_version) &&
                          (step_passed(step) || result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    const ze_base_desc_t *first = was_read && desc ? desc->pNext : NULL;
    return first && first->stype == ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD;
}

void patch_create(const struct patch *patch, struct step *step, ze_physical_mem_desc_t *desc,
                  ze_physical_mem_handle_t *physical)
{
    if (refusal_is_kept(step))
        return;
    struct call *call = &step->call;
    struct call_outcome *outcome = &step->outcome;
    ze_pfnPhysicalMemCreate_t create = REAL(patch->loader, zePhysicalMemCreate);
    outcome->result = create(call->context, call->device, desc, physical);

    /* Without a record of it, a grown object could not be translated later. */
    const size_t grown_size = step->view.complete ? patch_size_to_retry(patch, step) : 0;
    if (grown_size) {
        ze_physical_mem_desc_t grown = *desc; /* the caller's is never written to */
        grown.size = outcome->sent_size = grown_size;
        outcome->was_retried = true;
        outcome->result = create(call->context, call->device, &grown, physical);
    }
    if (outcome_passed(outcome) && physical)
        call->physical = *physical;
    call->is_import |= is_import(step, desc);
}
