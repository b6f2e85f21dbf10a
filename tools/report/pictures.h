/* Collects what the HTML report draws, within fixed limits. Idle unless the report draws. */
#pragma once

#include "report/replay.h"

void pictures_tick(struct replay *replay, uint64_t time_ns);
void pictures_before_unmap(const struct replay *replay, struct live_reservation *reservation);
void pictures_retire(const struct replay *replay, struct live_reservation *reservation);

/* `reservation` is NULL for a request that had none. */
void pictures_add_finding(const struct replay *replay, struct live_reservation *reservation,
                          const struct group *group, const struct event *event);

void pictures_end_process(struct replay *replay);
