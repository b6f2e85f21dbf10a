/* The stacks of the call paths that hold memory, and of clues. Equal ones are one pointer, in any
 * number of processes, and the report owns them. */
#pragma once

#include "common/account/holders.h"
#include "log/json_in.h"

struct process;
struct report;

struct kept_stack {
    struct frames frames;
    bool is_shown; /* so that it is worth looking up its names */
};

/* `frames` is copied; its strings must be the report's. */
const struct frames *stacks_keep(struct report *report, const struct frames *frames);

/* The stack that is `array`, a value in this record. */
const struct frames *stacks_read(struct report *report, const struct record *record,
                                 const char *array);

/* Takes a `site` record; and finds its stack again, or gives NULL. */
void stacks_take_numbered(struct process *process, const struct record *record);
const struct frames *stacks_by_number(const struct process *process, uint64_t number);

enum when {
    WHEN_NOW,
    WHEN_AT_PEAK,
    WHEN_WORK_ENDED /* at the last allocation; a record has that only if a path is growing */
};

/* Reads a record's `paths` into a zeroed array. */
void stacks_read_paths(const struct process *process, const struct record *record, enum when when,
                       struct held_path paths[PATHS_LISTED]);

/* Marks stacks from here as shown. The first takes NULL too. */
void stacks_show(const struct frames *frames);
void stacks_show_paths(const struct held_path *paths, size_t most);
