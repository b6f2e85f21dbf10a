/* Counts what happened in one process with what happened at the same place in the others. */
#pragma once

#include "analysis/process.h"

/* A node of a process's `groups` or `sites`. */
struct membership {
    struct interval key;
    struct group *group;
};

/* Counts a finding or a fix record in its group in `tree`. A new group has its call and stack. */
struct group *groups_take(struct process *process, struct interval_tree *tree,
                          const struct record *record, bool *is_new);

void groups_count(struct process *process, struct group *group, uint64_t count);

/* For a fix, kernel or count record. */
void groups_take_tally(struct process *process, enum record_type type, const struct record *record);
