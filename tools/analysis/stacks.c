#include "analysis/stacks.h"

#include "analysis/logged_process.h"
#include "analysis/report.h"
#include "base/map.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct numbered_stack {
    const struct frames *stack;
};

const struct frames *stacks_keep(struct report *report, const struct frames *frames)
{
    bool is_new;
    const size_t size = frames->count * sizeof *frames->items;
    if (!size)
        return NULL;
    struct kept_stack *kept =
        map_find_or_add(&report->stacks, (struct key){frames->items, size}, sizeof *kept, &is_new);
    if (is_new)
        kept->frames =
            (struct frames){frames->count, memcpy(must_allocate(size), frames->items, size)};
    return &kept->frames;
}

const struct frames *stacks_read(struct report *report, const struct record *record,
                                 const char *array)
{
    const struct frames frames = report_read_stack(report, record, array);
    const struct frames *kept = stacks_keep(report, &frames);
    free(frames.items);
    return kept;
}

void stacks_take_numbered(struct process *process, const struct record *record)
{
    struct numbered_stack *numbered =
        map_find_or_add(&process->call_paths, NUMBER_KEY(NUMBER(site)), sizeof *numbered, NULL);
    if (!numbered->stack)
        numbered->stack = stacks_read(process->report, record, VALUE(stack));
}

const struct frames *stacks_by_number(const struct process *process, uint64_t number)
{
    const struct numbered_stack *found = map_find(&process->call_paths, NUMBER_KEY(number));
    return found ? found->stack : NULL;
}

void stacks_read_paths(const struct process *process, const struct record *record, enum when when,
                       struct held_path paths[PATHS_LISTED])
{
    static const enum field bytes[] = {FIELD_bytes, FIELD_peak, FIELD_last};
    static const enum field counts[] = {FIELD_count, FIELD_peak_count, FIELD_last_count};
    size_t count = 0;
    for (const char *path = json_first(VALUE(paths)); path && count < PATHS_LISTED;
         path = json_next(path)) {
        const char *number = json_member(path, KEY(site));
        const struct frames *frames =
            number ? stacks_by_number(process, json_to_number(number))
                   : stacks_read(process->report, record, json_member(path, KEY(stack)));
        const struct amount held = {json_to_number(json_member(path, field_names[bytes[when]])),
                                    json_to_number(json_member(path, field_names[counts[when]]))};
        const char *growing = json_member(path, KEY(growing));
        const size_t source =
            json_choose(json_member(path, KEY(source)), source_names, SOURCE_COUNT);
        if (frames)
            paths[count++] = (struct held_path){frames, held, json_is_true(growing),
                                                (enum source)(source % SOURCE_COUNT)};
    }
}

void stacks_show(const struct frames *frames)
{
    if (frames)
        ((struct kept_stack *)(uintptr_t)frames)->is_shown = true;
}

void stacks_show_paths(const struct held_path *paths, size_t most)
{
    for (size_t i = 0; paths && i < most && paths[i].frames; i++)
        stacks_show(paths[i].frames);
}
