/* A Create that is refused is sent again with the next legal size. */
#include "patch/create.h"
#include "patch/refusal.h"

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
}
