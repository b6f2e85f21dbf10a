/* A Map that is refused is grown, if there is room. A Map that would share addresses with another,
 * which the driver accepts in silence, is withheld where the patch has made that possible. */
#include "patch/map.h"
#include "common/ledger/effects.h"
#include "patch/refusal.h"
#include "patch/room.h"

static void send(const struct patch *patch, struct step *step)
{
    const struct call *call = &step->call;
    step->outcome.result = REAL(patch->loader, zeVirtualMemMap)(
        call->context, (const void *)call->address, step->outcome.sent_size, call->physical,
        call->offset, call->access);
}

/* Where whole objects are bound, a Map of a part brings the object's padding with it. */
static bool binds_object_padding(const struct step *step)
{
    const struct call *call = &step->call;
    const struct extent *object = &step->view.physical;
    const bool maps_first_part = !call->offset && call->size < object->size;
    return extent_padding(object) && maps_first_part && facts_driver_may_bind_whole(&step->facts) &&
           call_could_be_legal(call, &step->facts);
}

/* False, with an objection, if the Map must not reach the driver. */
static bool finds_room(const struct patch *patch, struct step *step)
{
    if (step->view.meets_claim && !room_is_unclaimed(patch->ledger, step))
        return false;
    /* Without the switch, a refusal often kept a neighbour out of the rest of such an object. */
    if (facts_are_switched(&step->facts) && map_may_bind_rest(step))
        return room_claim_rest(patch->ledger, step);
    if (!binds_object_padding(step) ||
        room_claim_padding(patch, step, step->view.physical.sent_size))
        return true;
    step->outcome.objection = OBJECTION_PADDING_IS_BOUND;
    step->obstacle = step->view.physical;
    return false;
}

void patch_map(const struct patch *patch, struct step *step)
{
    if (refusal_is_kept(step))
        return;
    struct call_outcome *outcome = &step->outcome;
    if (patch_grows(patch) && !finds_room(patch, step)) {
        outcome->withheld = true;
        outcome->result = ZE_RESULT_ERROR_INVALID_ARGUMENT; /* as for an address that is taken */
        return;
    }
    send(patch, step);
    const size_t grown_size = patch_size_to_retry(patch, step);
    if (grown_size && room_claim_padding(patch, step, grown_size)) {
        outcome->was_retried = true;
        send(patch, step);
    }
    const struct extent *reservation = &step->view.reservation;
    outcome->uses_padding =
        extent_padding(reservation) && call_end(&step->call) > extent_end(reservation);
}
