#include "analysis/groups.h"

#include "analysis/kernels.h"
#include "analysis/logged_process.h"
#include "analysis/place.h"
#include "analysis/report.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/names.h"
#include "log/json_in.h"

#include <string.h>

static void put_key_part(struct text *key, const char *value)
{
    const char *name = path_base(json_to_string(value));
    text_put(key, name, strlen(name) + 1);
}

/* Modules go by name: each node may have its own copy. Without a stack the size has to stand in for
 * the place. */
static void put_key(struct text *key, const struct record *record)
{
    const char *frame = json_first(VALUE(stack));
    const char *const kind[] = {VALUE(rule), VALUE(severity), VALUE(mode), VALUE(call),
                                VALUE(cause)};
    for (size_t i = 0; i < COUNT_OF(kind); i++)
        put_key_part(key, kind[i]);
    if (!frame)
        text_decimal(key, NUMBER(size));
    for (; frame; frame = json_next(frame)) {
        if (!json_member(frame, KEY(module))) /* generated code has no fixed address */
            continue;
        put_key_part(key, json_member(frame, KEY(module)));
        text_hex(key, json_to_number(json_member(frame, KEY(offset))));
        put_key_part(key, json_member(frame, KEY(file))); /* which only Python's frames have */
        text_decimal(key, json_to_number(json_member(frame, KEY(line))));
        text_putc(key, '/');
    }
}

void groups_count(struct process *process, struct place *place, uint64_t count)
{
    bool is_new;
    const struct process_summary *summary = process_summary(process);
    struct counted_place *counted =
        map_find_or_add(&process->places, NUMBER_KEY((uintptr_t)place), sizeof *counted, &is_new);
    counted->place = place;
    place->count = add_saturating(place->count, count);
    if (!is_new)
        return;
    place->processes++;
    names_add(&place->commands, summary->command);
    if (summary->has_rank)
        APPEND(place->ranks, place->rank_count) = summary->rank;
}

/* What the log's number for a tally stands for, so that later counts find it. */
struct tallied {
    struct place *place;
    struct fix_group *fix;
    struct kernel *kernel;
};

static struct tallied *tallied_by(struct process *process, const struct record *record)
{
    return map_find_or_add(&process->tallies, NUMBER_KEY(NUMBER(site)), sizeof(struct tallied),
                           NULL);
}

void *groups_take(struct process *process, struct map *places, size_t size,
                  const struct record *record)
{
    bool is_new;
    SCRATCH_TEXT(key);
    put_key(&key, record);
    struct place *place =
        map_find_or_add(places, (struct key){key.data, key.length}, size, &is_new);
    if (is_new) {
        place->order = places->count;
        place->call = report_intern_json(process->report, VALUE(call));
        place->stack = report_read_stack(process->report, record, VALUE(stack));
    }
    groups_count(process, place, 1);
    struct tallied *tallied = tallied_by(process, record);
    tallied->place = place;
    tallied->fix = NULL;
    tallied->kernel = NULL;
    return place;
}

void groups_take_tally(struct process *process, enum record_type type, const struct record *record)
{
    struct report *report = process->report;
    struct tallied *tallied = tallied_by(process, record);
    if (type == RECORD_fix) {
        struct fix_group *fix = groups_take(process, &report->fix_map, sizeof *fix, record);
        tallied->fix = fix;
        fix->mode = json_equals(VALUE(mode), fix_mode_name(FIX_QUERY)) ? FIX_QUERY
                    : json_equals(VALUE(mode), fix_mode_name(FIX_FIT)) ? FIX_FIT
                                                                       : FIX_GROW;
        fix->averted_refusal |= fix->mode != FIX_QUERY || NUMBER(asked_size);
        const enum need_level level = fix->averted_refusal ? NEED_YES : NEED_MAYBE;
        process->fix_acted = level > process->fix_acted ? level : process->fix_acted;
        process_needs(process, level, "", fix);
    } else if (type == RECORD_kernel) {
        tallied->kernel = kernels_take(process, record);
        kernels_count(report, tallied->kernel, NUMBER(count));
    } else if (tallied->kernel) {
        kernels_count(report, tallied->kernel, NUMBER(count));
    } else if (tallied->place) {
        groups_count(process, tallied->place, NUMBER(count));
    }
    if (!tallied->fix)
        return;
    tallied->fix->added_bytes = add_saturating(tallied->fix->added_bytes, NUMBER(added_bytes));
    if (!process->logs_calls) { /* else the replay counts them */
        process->fixed_calls += NUMBER(count);
        process_summary(process)->usage.added_physical += NUMBER(added_bytes);
    }
}
