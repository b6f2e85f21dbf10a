#include "analysis/runs.h"

#include "analysis/outcome.h"
#include "base/map.h"
#include "base/memory.h"
#include "common/base/json_out.h"

#include <time.h>
#include <unistd.h>

struct logged_run {
    uint64_t processes, seen;
};

static bool takes_record(const struct process_summary *process)
{
    return !process->is_running && access(process->log, W_OK) == 0;
}

void runs_append(const struct report *report, const struct names *gaps)
{
    uint64_t processes = 0;
    for (size_t i = 0; i < report->process_count; i++)
        processes += takes_record(&report->processes[i]);
    if (processes < 2 && !gaps->count && !(report->forbids_fix && report->fix_map.count))
        return;
    SCRATCH_TEXT(line);
    uint64_t identity = hash_number((uint64_t)getpid(), (uint64_t)time(NULL));
    for (size_t i = 0; i < report->process_count; i++)
        identity = hash_string(identity, report->processes[i].log);
    for (size_t index = 0; index < report->process_count; index++) {
        const struct process_summary *process = &report->processes[index];
        if (!takes_record(process))
            continue;
        outcome_open_record(&line, RECORD_run);
        json_hex(&line, KEY(identity), identity);
        json_number(&line, KEY(processes), processes);
        if (report->forbids_fix)
            json_bool(&line, KEY(forbids_fix), true);
        JSON_ARRAY(&line, KEY(gaps), i < gaps->count, json_string(&line, NULL, gaps->items[i]));
        outcome_append_record(&line, process->log, process->pid);
    }
}

void runs_take(struct process *process, const struct record *record)
{
    struct report *report = process->report;
    struct logged_run *run =
        map_find_or_add(&report->runs, NUMBER_KEY(NUMBER(identity)), sizeof *run, NULL);
    run->processes = NUMBER(processes);
    run->seen++;
    process->forbids_fix |= json_is_true(VALUE(forbids_fix));
    for (const char *gap = json_first(VALUE(gaps)); gap; gap = json_next(gap))
        names_add(&report->gaps, json_to_string(gap));
}

uint64_t runs_count_absent(const struct report *report)
{
    uint64_t absent = 0;
    for (const struct logged_run *run = map_first(&report->runs); run; run = map_next(run))
        absent = add_saturating(absent, subtract_to_zero(run->processes, run->seen));
    return subtract_to_zero(absent, report->too_early);
}
