#include "analysis/pictures.h"

#include "analysis/logged_process.h"
#include "analysis/place.h"
#include "analysis/report.h"
#include "base/memory.h"

#include <stdlib.h>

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
        for (size_t i = 0; i < TIMELINE_POINTS / 2; i++)
            for (size_t j = 0; j < 2; j++)
                line->points[i][j] = max_u64(line->points[2 * i][j], line->points[2 * i + 1][j]);
        line->count = TIMELINE_POINTS / 2;
        line->stride *= 2;
    }
    if (line->calls == 0)
        line->start_ns = time_ns;
    line->end_ns = max_u64(time_ns, line->start_ns);
    const bool is_new = line->calls++ % line->stride == 0;
    uint64_t *point = line->points[(line->count += is_new) - 1];
    point[0] = max_u64(is_new ? 0 : point[0], process->ledger.held.reserved_bytes);
    point[1] = max_u64(is_new ? 0 : point[1], process->ledger.held.physical_bytes);
    for (size_t i = 0; i < COUNT_OF(line->peaks); i++)
        line->peaks[i] = max_u64(line->peaks[i], point[i]);
}

static bool comes_before(const struct timeline *a, const struct timeline *b)
{
    return a->has_failed != b->has_failed ? a->has_failed : a->peaks[1] > b->peaks[1];
}

void pictures_end_process(struct process *process)
{
    struct timeline *line = process->timeline;
    struct report *report = process->report;
    const bool is_empty = !line || !(line->peaks[0] || line->peaks[1]);
    if (line)
        line->has_failed = process_summary(process)->has_failed || process->explained;
    for (size_t i = 0; !is_empty && line && i < MOST_TIMELINES; i++) {
        struct timeline *kept = report->timelines[i];
        if (!kept || comes_before(line, kept)) {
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

static struct bar bar_at(uint64_t offset, uint64_t size, uint64_t sent_size)
{
    return (struct bar){offset, add_saturating(offset, size), add_saturating(offset, sent_size)};
}

void pictures_add_finding(const struct process *process, struct group *group)
{
    struct report *report = process->report;
    const struct finding *finding = &group->finding;
    if (!report->draws || report->picture_count == MOST_PICTURES ||
        group->severity == SEVERITY_NOTE || finding->size == 0)
        return;
    const struct ledger *ledger = &process->ledger;
    const struct ledger_entry *reserved =
        finding->call == CALL_CREATE
            ? empty_reservation_of(ledger, finding->size)
            : ledger_reservation_at(ledger, (struct span){.start = finding->address});
    if (!reserved && finding->legal_size <= finding->size)
        return; /* a lone bar would show nothing */
    const struct extent reservation = reserved ? reserved->extent : (struct extent){0};
    const uint64_t start = reservation.address;
    struct picture *picture = group->picture = must_allocate(sizeof *picture);
    report->picture_count++;
    *picture = (struct picture){
        start, reservation.size, reservation.sent_size, finding->page_size,
        .request = bar_at(start ? subtract_to_zero(finding->address, start) : 0, finding->size,
                          max_u64(finding->legal_size, finding->size))};
    if (reserved && finding->legal_address > finding->address) {
        const uint64_t size = picture->request.sent_end - picture->request.offset;
        picture->legal = bar_at(subtract_to_zero(finding->legal_address, start), size, size);
        picture->request.sent_end = picture->request.end;
    }
    if (reserved)
        INTERVAL_FOR_ALL (const struct ledger_entry, map, &reserved->reservation.maps)
            APPEND(picture->maps, picture->map_count) =
                bar_at(map->extent.address - start, map->extent.size, map->extent.sent_size);
}
