/* Collects what the HTML report draws, within fixed limits. Idle unless the report draws. */
#pragma once

#include "analysis/drawings.h"

struct group;
struct process;

/* After each call. */
void pictures_tick(struct process *process, uint64_t time_ns);

/* Draws the reservation that a new group's first finding is about. */
void pictures_add_finding(const struct process *process, struct group *group);

void pictures_end_process(struct process *process);
