/* Counts what happened in one process with what happened at the same place in the others. */
#pragma once

#include "analysis/logged_process.h"
#include "analysis/place.h"
#include "base/map.h"
#include "common/contract/fields.h"
#include "log/json_in.h"

/* Counts a finding or a fix record at its place in `places`, and returns the group, of `size`
 * bytes, that starts with that place. */
void *groups_take(struct process *process, struct map *places, size_t size,
                  const struct record *record);
void groups_count(struct process *process, struct place *place, uint64_t count);

/* For a fix, kernel or count record. */
void groups_take_tally(struct process *process, enum record_type type, const struct record *record);
