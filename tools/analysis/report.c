#include "analysis/report.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/names.h"
#include "log/json_in.h"

#include <string.h>
#include <sys/stat.h>

#define MOST_FRAMES 64

const char *report_intern(struct report *report, const char *string)
{
    return map_key_of(map_find_or_add(&report->strings, string_key(string), 0, NULL)).bytes;
}

struct frames report_read_stack(struct report *report, const struct record *record,
                                const char *array)
{
    struct frames frames = {0};
    for (const char *element = json_first(array); element && frames.count < MOST_FRAMES;
         element = json_next(element)) {
        APPEND(frames.items, frames.count) = (struct frame){
            .module = report_intern_json(report, json_member(element, KEY(module))),
            .build_id = report_intern_json(report, json_member(element, KEY(build_id))),
            .offset = json_to_number(json_member(element, KEY(offset))),
            .function = report_intern_json(report, json_member(element, KEY(function))),
            .file = ""};
        struct frame *frame = &frames.items[frames.count - 1];
        if (frame_is_script(frame)) {
            frame->file = report_intern_json(report, json_member(element, KEY(file)));
            frame->line = json_to_number(json_member(element, KEY(line)));
            continue;
        }
        /* Without a build id, only its date shows that a binary has been rebuilt since the run. */
        struct stat status;
        if (!*frame->build_id && stat(frame->module, &status) == 0 &&
            (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec >
                NUMBER(time_ns))
            frame->build_id = "of an earlier build";
    }
    return frames;
}

void report_note_running(struct report *report, uint64_t pid, const char *program)
{
    AUTO_FREE char *gap = must_format("pid %" PRIu64 " is still running: %s", pid, program);
    if (map_add_key(&report->running, NUMBER_KEY(pid)))
        names_add(&report->gaps, gap);
}
