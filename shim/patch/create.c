/* A Create that is refused is sent again with the next legal size. */
#include "patch/create.h"
#include "patch/negative.h"

void patch_create(const struct patch *patch, struct step *step, ze_physical_mem_desc_t *desc,
                  ze_physical_mem_handle_t *physical)
{
    if (negative_is_refused(step))
        return;
    struct call *call = &step->call;
    struct call_outcome *outcome = &step->outcome;
    ze_pfnPhysicalMemCreate_t create = REAL(patch->loader, zePhysicalMemCreate);
    outcome->result = create(call->context, call->device, desc, physical);

    /* Without a record of it, a grown object could not be translated later. */
    if (patch_may_grow(patch, step) && step->view.complete) {
        ze_physical_mem_desc_t grown = *desc; /* the caller's is never written to */
        grown.size = outcome->sent_size = step->facts.of_size.legal_size;
        outcome->was_retried = true;
        outcome->result = create(call->context, call->device, &grown, physical);
    }
    if (outcome_passed(outcome) && physical)
        call->physical = *physical;
}
