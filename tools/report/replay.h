/* Plays one process's calls back, to know what it held at each moment. */
#pragma once

#include "report/json_in.h"
#include "report/model.h"

/* The numbers in a call or finding record. */
struct event {
    enum call_id call; /* CALL_COUNT for one from a later release */
    bool succeeded;
    bool host_memory;
    uint64_t seq, origin_seq, time_ns;
    uint64_t size, sent_size, page_size, added_bytes, asked_size;
    uint64_t address, physical;
};

struct event event_from(const struct record *record);

struct live_object {
    struct interval range; /* a physical object's is its handle */
    uint64_t seq, size, sent_size, page_size;
    uint64_t order; /* of its record, which may not be that of its call */
    bool is_small;
};

struct live_reservation {
    struct live_object object;
    struct interval_tree maps;
    struct picture fullest; /* only when the report draws */
    bool has_finding;
};

/* Objects on the smallest pages: these are what the query fix would make larger. */
struct small_objects {
    uint64_t count, bytes;
    uint64_t peak_count, bytes_at_peak;
};

/* Set `report` and `process`, and zero the rest. */
struct replay {
    struct report *report;
    size_t process;
    struct interval_tree reservations, physicals;
    struct usage usage;
    uint64_t small_page; /* the answer to a 1-byte query */
    struct small_objects small_reservations, small_physicals;
    bool packs; /* it maps elsewhere than at the start of a reservation */
    struct timeline *timeline;
};

void replay_call(struct replay *replay, const struct event *event);
void replay_end(struct replay *replay);

struct live_reservation *replay_reservation_at(const struct replay *replay, uint64_t address);

/* An empty reservation of exactly this size. Takes time in proportion to the reservations. */
struct live_reservation *replay_reservation_for(const struct replay *replay, uint64_t size);
