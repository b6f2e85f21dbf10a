#include "log/window.h"

#include "base/map.h"
#include "log/json_in.h"
#include "log/reader.h"

#include <stdio.h>
#include <stdlib.h>

/* A pid can be used again, but not at the same time. */
struct identity {
    uint64_t pid, start_ns;
};

struct scanned_process {
    struct identity identity;
    bool is_recent, was_fixed, has_ended;
};

struct scan {
    struct log_sink sink;
    uint64_t since_ns;
    struct map *recent;
    struct map open; /* of struct scanned_process, by pid */
};

static void place(struct scan *scan, const struct scanned_process *process)
{
    if (!process->is_recent && (!process->was_fixed || process->has_ended))
        return;
    const struct key key = {&process->identity, sizeof process->identity};
    enum window_place *found = map_find_or_add(scan->recent, key, sizeof *found, NULL);
    *found = process->is_recent ? WINDOW_INSIDE : WINDOW_OVERDUE;
}

static void take(struct log_sink *sink, const struct log_source *source, enum record_type type,
                 struct record *record)
{
    struct scan *scan = (struct scan *)sink;
    (void)source;
    struct scanned_process *process =
        map_find_or_add(&scan->open, NUMBER_KEY(NUMBER(pid)), sizeof *process, NULL);
    if (type == RECORD_start) {
        place(scan, process);
        *process = (struct scanned_process){.identity = {NUMBER(pid), NUMBER(time_ns)}};
    }
    process->is_recent |= type != RECORD_run && NUMBER(time_ns) >= scan->since_ns;
    process->was_fixed |= type == RECORD_fix;
    process->has_ended |= type == RECORD_end || type == RECORD_outcome;
}

static void end_log(struct log_sink *sink)
{
    struct scan *scan = (struct scan *)sink;
    for (const struct scanned_process *process = map_first(&scan->open); process;
         process = map_next(process))
        place(scan, process);
    map_clear(&scan->open, NULL);
}

void window_scan(FILE *stream, uint64_t since_ns, struct map *recent)
{
    struct scan scan = {{.take = take, .end_log = end_log, .progress_due_ms = INT64_MAX},
                        since_ns,
                        .recent = recent};
    free(read_log(&scan.sink, stream, &(struct log_source){.name = ""}).error);
}

enum window_place window_place_of(const struct log_source *source, const struct record *record)
{
    const struct identity process = {NUMBER(pid), NUMBER(time_ns)};
    if (!source->recent)
        return WINDOW_INSIDE;
    const enum window_place *found =
        map_find(source->recent, (struct key){&process, sizeof process});
    return found ? *found : WINDOW_BEFORE;
}
