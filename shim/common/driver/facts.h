/* What the driver and the system say that bears on one call. Members are 0 where they could not be
 * asked. Page sizes are those of the driver as released, also under its switch. */
#pragma once

#include "common/contract/call.h"
#include "common/driver/pages.h"
#include "common/driver/releases.h"
#include "common/driver/switch_state.h"

/* What holds for every call on one device. */
struct device_facts {
    const struct driver *driver; /* never NULL */
    uint32_t driver_version;
    enum switch_state switch_state;
    struct pages pages;
    enum large_pages restored;
    bool is_integrated;
    bool may_have_peers;  /* other cards of the same driver */
    bool may_place_whole; /* an object, whatever part is mapped: as i915 does without VM_BIND */
};

/* What holds for one size. */
struct size_facts {
    size_t page;
    size_t legal_size; /* the next that fits its own page */
    size_t legal_page; /* that page */
};

struct facts {
    ze_device_handle_t device;      /* the call's or, for a Map, its object's */
    ze_device_handle_t page_device; /* that was asked: `device`, or else its context's */
    struct device_facts of_device;
    struct size_facts of_size; /* for call_judged_size */
    size_t offset_page;        /* for the offset, taken as a size */
    bool on_host;              /* a Create of host memory, on a driver that has it */
    bool address_is_taken;     /* see judge_doubts_address */
    bool has_access;           /* for a Set, the driver has said which attribute the range has */
    ze_memory_access_attribute_t access;
};

static inline bool facts_driver_has(const struct facts *facts, enum behaviour behaviour)
{
    return driver_has(facts->of_device.driver, behaviour);
}

static inline bool facts_are_switched(const struct facts *facts)
{
    return facts->of_device.switch_state == SWITCH_TAKEN;
}

/* A driver without a build number may be one of those that bind more than a Map asks for. */
static inline bool facts_driver_may_bind_whole(const struct facts *facts)
{
    return facts_driver_has(facts, BINDS_WHOLE_OBJECT) ||
           !driver_build(facts->of_device.driver_version);
}

/* The size whose page matters. A query has none, except that async_malloc will round its own size
 * to the answer for 1 byte. */
static inline size_t call_judged_size(const struct call *call, const struct facts *facts)
{
    if (call->id != CALL_QUERY)
        return call->size;
    return call->size == 1 ? round_up(call->asked_size, facts->of_device.pages.small) : 0;
}

/* Whether some page size would allow the call. Other sizes are the caller's own mistake. */
static inline bool call_could_be_legal(const struct call *call, const struct facts *facts)
{
    const uint64_t address = call->id == CALL_RESERVE ? 0 : call->address;
    return call->size != 0 &&
           is_multiple(call->size | call->offset | address, facts->of_device.pages.small);
}

/* Whether the size misses its page, but could be rounded up to one that fits. */
static inline bool call_can_grow(const struct call *call, const struct facts *facts)
{
    return call->size != 0 && facts->of_size.legal_size > call->size &&
           is_multiple(call->size, facts->of_device.pages.small);
}
