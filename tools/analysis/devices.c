#include "analysis/devices.h"

#include "analysis/logged_process.h"
#include "analysis/report.h"
#include "analysis/stacks.h"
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

static struct device_usage *device_at(const struct process_summary *summary,
                                      const struct record *record, const char *position)
{
    const bool is_host = json_is_true(VALUE(host_memory));
    for (size_t i = 0; i < summary->device_count; i++) {
        struct device_usage *device = &summary->devices[i];
        const bool is_that_card =
            *position ? strcmp(device->position, position) == 0 : device->handle == NUMBER(device);
        if (is_host ? device->is_host : !device->is_host && is_that_card)
            return device;
    }
    return NULL;
}

static struct device_usage *add_device(struct process *process, const struct record *record,
                                       const char *position, uint64_t size)
{
    struct report *report = process->report;
    struct process_summary *summary = process_summary(process);
    struct device_usage *device = &APPEND(summary->devices, summary->device_count);
    *device = (struct device_usage){.is_host = json_is_true(VALUE(host_memory)),
                                    .position = report_intern(report, position),
                                    .number = STRING(card),
                                    .name = STRING(name),
                                    .handle = NUMBER(device),
                                    .size = size,
                                    .lacks_ordinary = process->ignores_ordinary};
    return device;
}

static struct held_path *read_paths(const struct process *process, const struct record *record,
                                    enum when when)
{
    struct held_path paths[PATHS_LISTED + 1] = {0};
    stacks_read_paths(process, record, when, paths);
    size_t count = 0;
    while (paths[count++].frames)
        continue;
    return memcpy(must_allocate(count * sizeof *paths), paths, count * sizeof *paths);
}

static void add_tenure(const struct process *process, struct device_usage *device, uint64_t to_ns,
                       uint64_t bytes)
{
    if (bytes && device->latest.time_ns && to_ns > device->latest.time_ns)
        APPEND(device->tenures, device->tenure_count) =
            (struct tenure){device->latest.time_ns, to_ns, bytes, process->index};
}

static void take_latest(const struct process *process, struct device_usage *device,
                        const struct record *record)
{
    const uint64_t time_ns = max_u64(NUMBER(time_ns), device->latest.time_ns);
    add_tenure(process, device, time_ns, NUMBER(least));
    free(device->latest.paths);
    device->latest = (struct sample){time_ns, NUMBER(bytes), read_paths(process, record, WHEN_NOW)};
    device->ordinary = NUMBER(ordinary);
    free(device->at_end_of_work);
    device->at_end_of_work = read_paths(process, record, WHEN_WORK_ENDED);
    device->is_failing = json_is_true(VALUE(refusing));
    if (process->report->draws)
        APPEND(device->samples, device->sample_count) =
            (struct sample){time_ns, NUMBER(bytes), read_paths(process, record, WHEN_NOW)};
}

void devices_take(struct process *process, const struct record *record)
{
    struct report *report = process->report;
    struct process_summary *summary = process_summary(process);
    const char *position = STRING(position);
    struct device_usage *device = device_at(summary, record, position);
    if (!device)
        device = add_device(process, record, position, 0);
    summary->allocations = max_u64(summary->allocations, NUMBER(allocations));
    summary->shortened_stacks = max_u64(summary->shortened_stacks, NUMBER(shortened));
    device->size = NUMBER(size);
    device->identity = NUMBER(identity);
    device->is_forked = json_is_true(VALUE(forked));
    device->borrowed = max_u64(device->borrowed, NUMBER(borrowed));
    /* With threads, records can be out of order. */
    if (NUMBER(peak) == device->peak ? NUMBER(serial) < device->serial
                                     : NUMBER(peak) < device->peak)
        return;
    device->serial = NUMBER(serial);
    /* A peak that came and went between two records would else be missing from the chart. */
    const bool has_missed_peak =
        NUMBER(bytes) < NUMBER(peak) && NUMBER(peak) - device->peak > NUMBER(peak) / 8;
    if (report->draws && has_missed_peak)
        APPEND(device->samples, device->sample_count) =
            (struct sample){max_u64(NUMBER(time_ns), device->latest.time_ns), NUMBER(peak),
                            read_paths(process, record, WHEN_AT_PEAK)};
    device->peak = NUMBER(peak);
    memset(device->holders, 0, sizeof device->holders);
    devices_read_holders(report, record, device->holders, COUNT_OF(device->holders));
    free(device->at_peak);
    device->at_peak = read_paths(process, record, WHEN_AT_PEAK);
    take_latest(process, device, record);
}

/* A sub-device is in its card's account. The driver may abort before that has had a record. */
static struct device_usage *device_of_finding(struct process *process, const struct record *record)
{
    AUTO_FREE char *position = must_copy(json_to_string(VALUE(position)));
    struct device_usage *device = device_at(process_summary(process), record, position);
    if (device || (!*position && !json_is_true(VALUE(host_memory))))
        return device;
    if (strchr(position, '.') != strrchr(position, '.'))
        *strrchr(position, '.') = '\0';
    device = device_at(process_summary(process), record, position);
    return device ? device : add_device(process, record, position, NUMBER(device_memory));
}

void devices_take_failure(struct process *process, const struct record *record, struct group *group)
{
    const enum cause cause = group->finding.cause;
    struct device_usage *device =
        group->finding.call == CALL_RESERVE ? NULL : device_of_finding(process, record);
    if (!device)
        return;
    const bool has_passed = cause == CAUSE_device_overfilled;
    device->driver_own = max_u64(device->driver_own, NUMBER(driver_own));
    device->is_failing = !has_passed;
    device->failure = (struct failure){group,        NUMBER(time_ns), NUMBER(held_physical),
                                       NUMBER(size), has_passed,      group->at.count == 1};
}

/* A process that was killed held this until it was last seen, or a fall would have had a record. */
static void add_silent_tenure(const struct process *process, struct device_usage *device)
{
    const struct process_summary *summary = process_summary(process);
    const uint64_t from_ns = add_saturating(device->latest.time_ns, 1);
    const uint64_t bytes = subtract_to_zero(device->latest.bytes, device->size / STEPS_OF_A_CARD);
    const bool shows_falls = device->size && device->serial + 1 < MOST_FOR_FALLS && !summary->lost;
    if (!summary->has_end && shows_falls && bytes && summary->alive_ns > from_ns)
        APPEND(device->tenures, device->tenure_count) =
            (struct tenure){from_ns, summary->alive_ns, bytes, process->index};
}

void devices_end_process(struct process *process)
{
    struct report *report = process->report;
    const struct process_summary *summary = process_summary(process);
    report->allocations = add_saturating(report->allocations, summary->allocations);
    report->shortened_stacks = add_saturating(report->shortened_stacks, summary->shortened_stacks);
    for (size_t i = 0; i < summary->device_count; i++) {
        struct device_usage *device = &summary->devices[i];
        add_tenure(process, device, add_saturating(device->latest.time_ns, 1),
                   device->latest.bytes);
        add_silent_tenure(process, device);
        device->end_ns = process->last_ns;
        struct group *group = device->failure.group;
        if (group && device->is_failing && summary->has_failed) {
            group->severity = SEVERITY_ERROR;
            group->finding.was_fatal = true;
        }
    }
}

void devices_drop_details(struct device_usage *device)
{
    for (size_t i = 0; i < device->sample_count; i++)
        free(device->samples[i].paths);
    free(device->samples);
    free(device->at_peak);
    free(device->at_end_of_work);
    free(device->latest.paths);
    device->samples = NULL;
    device->at_peak = device->at_end_of_work = device->latest.paths = NULL;
    device->sample_count = 0;
}
