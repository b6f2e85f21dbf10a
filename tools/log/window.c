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

struct scan {
    struct log_sink sink;
    uint64_t since_ns;
    struct map *recent;
    struct map open; /* of struct identity, by pid */
};

static void take(struct log_sink *sink, const struct log_source *source, enum record_type type,
                 struct record *record)
{
    struct scan *scan = (struct scan *)sink;
    (void)source;
    struct identity *process =
        map_find_or_add(&scan->open, NUMBER_KEY(NUMBER(pid)), sizeof *process, NULL);
    if (type == RECORD_start)
        *process = (struct identity){NUMBER(pid), NUMBER(time_ns)};
    if (NUMBER(time_ns) >= scan->since_ns)
        map_add_key(scan->recent, (struct key){process, sizeof *process});
}

static void end_log(struct log_sink *sink)
{
    map_clear(&((struct scan *)sink)->open, NULL);
}

void window_scan(FILE *stream, uint64_t since_ns, struct map *recent)
{
    struct scan scan = {{.take = take, .end_log = end_log, .progress_due_ms = INT64_MAX},
                        since_ns,
                        .recent = recent};
    free(read_log(&scan.sink, stream, &(struct log_source){.name = ""}).error);
}

bool window_includes(const struct log_source *source, const struct record *record)
{
    const struct identity process = {NUMBER(pid), NUMBER(time_ns)};
    return !source->recent || map_find(source->recent, (struct key){&process, sizeof process});
}
