/* Collects what the HTML report draws, within fixed limits. Idle unless the report draws. */
#include "analysis/logged_process.h"

void pictures_tick(struct process *process, uint64_t time_ns)
{
    if (!process->report->draws)
        return;
    if (!process->timeline) {
        process->timeline = must_allocate(sizeof *process->timeline);
        *process->timeline = (struct timeline){.process = process->index, .stride = 1};
    }
    struct timeline *line = process->timeline;
    if (line->calls == line->stride * TIMELINE_POINTS) {
        /* Full: halve it, keeping the greater of each two so that no peak is lost. */
        for (size_t i = 0; i < TIMELINE_POINTS / 2; i++) {
            const struct timeline_point a = line->points[2 * i];
            const struct timeline_point b = line->points[2 * i + 1];
            line->points[i] = (struct timeline_point){max_u64(a.reserved, b.reserved),
                                                      max_u64(a.physical, b.physical)};
        }
        line->count = TIMELINE_POINTS / 2;
        line->stride *= 2;
    }
    if (line->calls == 0)
        line->start_ns = time_ns;
    line->end_ns = max_u64(time_ns, line->start_ns);
    if (line->calls++ % line->stride == 0)
        line->points[line->count++] = (struct timeline_point){0};
    struct timeline_point *point = &line->points[line->count - 1];
    point->reserved = max_u64(point->reserved, process->core.ledger.held.reserved_bytes);
    point->physical = max_u64(point->physical, process->core.ledger.held.physical_bytes);
}

static uint64_t peak_of(const struct report *report, const struct timeline *line)
{
    return add_saturating(report->processes[line->process].usage.totals.peak_physical, 1);
}

void pictures_end_process(struct process *process)
{
    struct timeline *line = process->timeline;
    struct report *report = process->report;
    for (size_t i = 0; line && i < MOST_TIMELINES; i++) {
        struct timeline *kept = report->timelines[i];
        if (!kept || peak_of(report, line) > peak_of(report, kept)) {
            report->timelines[i] = line;
            line = kept;
        }
    }
    free(line);
}

static const struct ledger_entry *empty_reservation_of(const struct ledger *ledger, size_t size)
{
    INTERVAL_FOR_ALL (const struct ledger_entry, entry, &ledger->reservations)
        if (entry->extent.size == size && entry->reservation.maps.count == 0)
            return entry;
    return NULL;
}

void pictures_add_finding(const struct process *process, struct group *group)
{
    struct report *report = process->report;
    const struct finding *finding = &group->finding;
    if (!report->draws || report->picture_count == MOST_PICTURES ||
        group->severity == SEVERITY_NOTE || finding->size == 0)
        return;
    const struct ledger *ledger = &process->core.ledger;
    const struct ledger_entry *holder =
        finding->call == CALL_CREATE
            ? empty_reservation_of(ledger, finding->size)
            : ledger_reservation_at(ledger, (struct span){.start = finding->address});
    if (!holder && finding->legal_size <= finding->size)
        return; /* a lone bar would show nothing */
    const struct extent reservation = holder ? holder->extent : (struct extent){0};
    const uint64_t start = reservation.address;
    struct picture *picture = group->picture = must_allocate(sizeof *picture);
    report->picture_count++;
    *picture =
        (struct picture){.address = start,
                         .size = reservation.size,
                         .sent_size = reservation.sent_size,
                         .page_size = finding->page_size,
                         .request = {start ? subtract_to_zero(finding->address, start) : 0,
                                     finding->size, max_u64(finding->legal_size, finding->size)}};

    if (!holder)
        return;
    picture->maps = must_allocate(holder->reservation.maps.count * sizeof *picture->maps);
    INTERVAL_FOR_ALL (const struct ledger_entry, map, &holder->reservation.maps)
        picture->maps[picture->map_count++] =
            (struct bar){map->extent.address - start, map->extent.size, map->extent.sent_size};
}
