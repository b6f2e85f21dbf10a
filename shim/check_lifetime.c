/* The rules about objects used out of turn. They judge the caller's sizes, not the sizes sent. */
#include "judge.h"

static bool conflict(struct finding *finding, enum rule_id rule, const char *relation,
                     const char *kind, const struct extent *object, const char *explanation)
{
    finding->rule = rule;
    finding_put_call(finding);
    text_printf(&finding->message, " %s\n", relation);
    finding_put_conflict(finding, kind, object);
    text_printf(&finding->message, ".\n%s\n", explanation);
    return true;
}

bool check_mapped_twice(const struct evidence *evidence, struct finding *finding)
{
    const struct ledger_view *view = evidence->view;
    return view->physical_map.seq && !view->physical_on_host &&
           view->physical_map.address != evidence->call->address &&
           conflict(finding, RULE_MAPPED_TWICE, "uses device memory that already backs", "map",
                    &view->physical_map,
                    "Intel's driver refuses this from 26.27 on; older ones accept it, then lose "
                    "the device.\nUnmap the first address, or create separate memory.");
}

bool check_overlap(const struct evidence *evidence, struct finding *finding)
{
    const struct extent *other = &evidence->view->overlapped;
    /* Accepted at the same start: an older driver dropped that map on a partial unmap. */
    if (!other->seq ||
        (other->address == evidence->call->address && call_succeeded(evidence->call)))
        return false;
    return conflict(finding, RULE_OVERLAP, "lies over", "map", other,
                    "Intel's driver refuses that only when both start at one address; otherwise "
                    "two buffers\nshare addresses. Unmap the earlier range first, or map "
                    "elsewhere.");
}

bool check_past_the_end(const struct evidence *evidence, struct finding *finding)
{
    const struct call *call = evidence->call;
    const struct ledger_view *view = evidence->view;
    if (view->reservation.seq && call_end(call) > extent_end(&view->reservation))
        return conflict(finding, RULE_OUT_OF_BOUNDS, "passes the end of", "reservation",
                        &view->reservation, "Reserve more, or map less.");
    return view->physical.seq && add_saturating(call->offset, call->size) > view->physical.size &&
           conflict(finding, RULE_OUT_OF_BOUNDS, "passes, with its offset, the end of",
                    "physical memory", &view->physical,
                    "Intel's driver checks this only for a non-zero offset. Create more, or map "
                    "less.");
}

/* A reservation may have been made out of our sight, so the driver has to agree. */
static bool driver_knows_no_reservation(const struct evidence *evidence)
{
    return !evidence->view->reservation.seq && evidence->view->complete &&
           evidence->call->result == ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

static bool no_reservation(struct finding *finding, enum rule_id rule)
{
    finding->rule = rule;
    finding_put_call(finding);
    text_puts(&finding->message, " lies in no reservation.\nThe address was never reserved, or "
                                 "has been freed. Use one that zeVirtualMemReserve returned.\n");
    return true;
}

bool check_unreserved(const struct evidence *evidence, struct finding *finding)
{
    return driver_knows_no_reservation(evidence) && evidence->view->physical.seq &&
           no_reservation(finding, RULE_OUT_OF_BOUNDS);
}

bool check_destroy_while_mapped(const struct evidence *evidence, struct finding *finding)
{
    if (!evidence->view->physical_map.seq)
        return false;
    finding->rule = RULE_DESTROY_WHILE_MAPPED;
    text_printf(&finding->message, "%s ends memory that still backs\n", call_names[CALL_DESTROY]);
    finding_put_conflict(finding, "map", &evidence->view->physical_map);
    text_puts(&finding->message, ".\nIntel's driver accepts this, and crashes when that range is "
                                 "unmapped. Unmap first, then destroy.\n");
    return true;
}

bool check_free_mismatch(const struct evidence *evidence, struct finding *finding)
{
    const struct call *call = evidence->call;
    const struct ledger_view *view = evidence->view;
    const struct extent *reservation = &view->reservation;
    if (reservation->seq)
        return (reservation->address != call->address || reservation->size != call->size) &&
               conflict(finding, RULE_FREE_MISMATCH, "does not match", "reservation", reservation,
                        "The driver frees only the exact address and size that were reserved. "
                        "Pass those.");
    if (!driver_knows_no_reservation(evidence))
        return false;
    if (view->freed.seq)
        return conflict(finding, RULE_FREE_MISMATCH, "repeats", "free", &view->freed,
                        "Had the address been reserved again, this would have freed another "
                        "owner's range. Free it once.");
    return no_reservation(finding, RULE_FREE_MISMATCH);
}

bool check_free_while_mapped(const struct evidence *evidence, struct finding *finding)
{
    return call_succeeded(evidence->call) && evidence->view->maps_inside &&
           conflict(finding, RULE_FREE_WHILE_MAPPED, "ends a reservation that still holds", "map",
                    &evidence->view->overlapped,
                    "The driver says yes, leaves the memory bound, and may hand the addresses out "
                    "again.\nUnmap everything first.");
}

bool check_partial_unmap(const struct evidence *evidence, struct finding *finding)
{
    return call_succeeded(evidence->call) && evidence->view->cut.seq &&
           conflict(finding, RULE_PARTIAL_UNMAP, "covers only part of", "map", &evidence->view->cut,
                    "The driver says yes, but cannot split a map: 26.27 leaves it whole, and older "
                    "ones\ndrop all of it when the start matches. Unmap whole maps.");
}
