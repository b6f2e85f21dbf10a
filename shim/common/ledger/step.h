/* One recorded call on its way from the caller to the log. Its parts are filled in from the top. */
#pragma once

#include "common/ledger/view.h"

struct step {
    struct call call;   /* by the wrapper */
    uint64_t seq;       /* its number in the process */
    struct facts facts; /* by asking the driver */
    const struct frames
        *call_path;              /* of a new object: from its owner's frame on, and good for ever */
    bool needs_switch;           /* without it, this driver would refuse the call */
    struct view view;            /* by settle_begin, as are the next two */
    uint64_t origin_seq;         /* the call that made what a Free or a Destroy ends */
    struct ledger_entry *entry;  /* memory for what a Reserve or a Create makes */
    bool range_is_patched;       /* the patch will send this Set map by map */
    struct call_outcome outcome; /* by the patch */
    struct extent obstacle;      /* what the patch's objection is about */
};

static inline bool step_passed(const struct step *step)
{
    return outcome_passed(&step->outcome);
}

static inline bool step_is_resized(const struct step *step)
{
    return step->outcome.sent_size != step->call.size;
}

static inline const struct driver *step_driver(const struct step *step)
{
    return step->facts.of_device.driver;
}

/* `length` bytes from the call's address. */
static inline struct span step_span(const struct step *step, uint64_t length)
{
    return span_of(step->facts.of_device.driver_version, step->call.address, length);
}

/* For the log: a query's answer, or else the page that the size needs. */
static inline size_t step_page_size(const struct step *step)
{
    return step->call.id == CALL_QUERY ? step->outcome.answer : step->facts.of_size.page;
}

/* Whether the call's range, as sent, lies in one reservation. */
static inline bool step_is_reserved(const struct step *step)
{
    return view_reserves(&step->view, &step->call, step->outcome.sent_size);
}

static inline bool step_names(const struct step *step, const struct extent *extent)
{
    return extent_is_exactly(extent, step->call.address, step->call.size);
}

static inline bool step_starts_at_map(const struct step *step)
{
    return step->view.overlapped.seq && step->view.overlapped.address == step->call.address;
}
