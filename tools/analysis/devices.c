#include "analysis/devices.h"

#include "analysis/logged_process.h"
#include "analysis/report.h"
#include "base/memory.h"
#include "log/json_in.h"

#include <stdlib.h>

void devices_read_holders(struct report *report, const struct record *record,
                          struct holder *holders, size_t count)
{
    const char *holder = json_first(VALUE(holders));
    for (size_t i = 0; holder && i < count; i++, holder = json_next(holder))
        holders[i] = (struct holder){report_intern_json(report, json_member(holder, KEY(module))),
                                     json_to_number(json_member(holder, KEY(bytes))),
                                     json_to_number(json_member(holder, KEY(peak)))};
}

static struct device_usage *device_of(const struct process_summary *summary,
                                      const struct record *record)
{
    for (size_t i = 0; i < summary->device_count; i++)
        if (summary->devices[i].handle == NUMBER(device))
            return &summary->devices[i];
    return NULL;
}

void devices_take(struct process *process, const struct record *record)
{
    struct report *report = process->report;
    struct process_summary *summary = process_summary(process);
    struct device_usage *device = device_of(summary, record);
    if (!device) {
        device = &APPEND(summary->devices, summary->device_count);
        *device = (struct device_usage){NUMBER(device), STRING(position), STRING(name),
                                        .size = NUMBER(size)};
    }
    summary->allocations = max_u64(summary->allocations, NUMBER(allocations));
    struct sample sample = {.time_ns = NUMBER(time_ns), .bytes = NUMBER(bytes)};
    devices_read_holders(report, record, sample.holders, COUNT_OF(sample.holders));
    device->borrowed = max_u64(device->borrowed, NUMBER(borrowed));
    if (NUMBER(peak) >= device->peak) { /* with threads, records can be out of order */
        summary->device_peaks += NUMBER(peak) - device->peak;
        device->peak = NUMBER(peak);
        device->last = sample;
    }
    if (report->draws)
        APPEND(device->samples, device->sample_count) = sample;
}

void devices_mark_failure(struct process *process, const struct record *record)
{
    struct device_usage *device = device_of(process_summary(process), record);
    if (!device || device->failure_ns)
        return;
    device->failure_ns = NUMBER(time_ns);
    if (!process->report->first_to_fail)
        process->report->first_to_fail = process->index + 1;
}

/* Only two processes get a chart, so the others' samples go. */
void devices_end_process(struct process *process)
{
    struct report *report = process->report;
    const struct process_summary *summary = process_summary(process);
    size_t loser = process->index + 1;
    report->allocations = add_saturating(report->allocations, summary->allocations);
    if (summary->device_count &&
        (!report->fullest ||
         summary->device_peaks > report->processes[report->fullest - 1].device_peaks)) {
        loser = report->fullest;
        report->fullest = process->index + 1;
    }
    for (size_t i = 0;
         loser && loser != report->first_to_fail && i < report->processes[loser - 1].device_count;
         i++) {
        struct device_usage *device = &report->processes[loser - 1].devices[i];
        free(device->samples);
        device->samples = NULL;
        device->sample_count = 0;
    }
}
