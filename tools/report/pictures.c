#include "report/pictures.h"

#include <stdlib.h>
#include <string.h>

void pictures_tick(struct replay *replay, uint64_t time_ns)
{
    if (!replay->report->draws)
        return;
    if (!replay->timeline) {
        replay->timeline = must_allocate(sizeof *replay->timeline);
        *replay->timeline = (struct timeline){.process = replay->process, .stride = 1};
    }
    struct timeline *line = replay->timeline;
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
    point->reserved = max_u64(point->reserved, replay->usage.held_reserved);
    point->physical = max_u64(point->physical, replay->usage.held_physical);
}

static uint64_t peak_of(const struct report *report, const struct timeline *line)
{
    return add_saturating(report->processes[line->process].usage.peak_physical, 1);
}

void pictures_end_process(struct replay *replay)
{
    struct timeline *line = replay->timeline;
    struct report *report = replay->report;
    for (size_t i = 0; line && i < MOST_TIMELINES; i++) {
        struct timeline *kept = report->timelines[i];
        if (!kept || peak_of(report, line) > peak_of(report, kept)) {
            report->timelines[i] = line;
            line = kept;
        }
    }
    free(line);
}

static struct picture snapshot(const struct replay *replay,
                               const struct live_reservation *reservation)
{
    const struct live_object *object = &reservation->object;
    struct picture picture = {.process = replay->process,
                              .address = object->range.start,
                              .size = object->size,
                              .sent_size = object->sent_size,
                              .page_size = object->page_size,
                              .maps =
                                  must_allocate(reservation->maps.count * sizeof(struct piece))};
    INTERVAL_FOR_ALL (const struct live_object, map, &reservation->maps)
        picture.maps[picture.map_count++] =
            (struct piece){map->range.start - picture.address, map->size, map->sent_size};
    return picture;
}

void pictures_before_unmap(const struct replay *replay, struct live_reservation *reservation)
{
    /* Only a count well above the last is copied, or slow growth would take quadratic time. */
    const size_t kept = reservation->fullest.map_count;
    if (!replay->report->draws ||
        (reservation->fullest.maps && reservation->maps.count <= kept + kept / 16))
        return;
    free(reservation->fullest.maps);
    reservation->fullest = snapshot(replay, reservation);
}

static uint64_t interest_of(const struct picture *picture)
{
    if (picture->finding)
        return UINT64_MAX - (SEVERITY_ERROR - picture->finding->severity);
    return 2 * picture->map_count + (picture->sent_size != picture->size ? 3 : 0);
}

static bool look_the_same(const struct picture *a, const struct picture *b)
{
    return !a->finding && !b->finding && a->size == b->size && a->sent_size == b->sent_size &&
           a->map_count == b->map_count &&
           memcmp(a->maps, b->maps, a->map_count * sizeof *a->maps) == 0;
}

/* Keeps the pictures in order of interest, and the dullest off the end. */
static void offer(struct report *report, struct picture picture)
{
    for (size_t i = 0; i < report->picture_count; i++) {
        if (look_the_same(&picture, &report->pictures[i])) {
            report->pictures[i].twins++;
            free(picture.maps);
            return;
        }
    }
    for (size_t i = 0; i < report->picture_count; i++) {
        if (interest_of(&picture) > interest_of(&report->pictures[i])) {
            const struct picture duller = report->pictures[i];
            report->pictures[i] = picture;
            picture = duller;
        }
    }
    if (report->picture_count < MOST_PICTURES)
        report->pictures[report->picture_count++] = picture;
    else
        free(picture.maps);
}

void pictures_retire(const struct replay *replay, struct live_reservation *reservation)
{
    pictures_before_unmap(replay, reservation);
    if (replay->report->draws && !reservation->has_finding)
        offer(replay->report, reservation->fullest);
    else
        free(reservation->fullest.maps);
}

void pictures_add_finding(const struct replay *replay, struct live_reservation *reservation,
                          const struct group *group, const struct event *event)
{
    if (!replay->report->draws || group->severity == SEVERITY_NOTE || event->size == 0)
        return;
    struct picture picture = {.process = replay->process};
    if (reservation) {
        picture = snapshot(replay, reservation);
        reservation->has_finding = true;
    }
    picture.finding = group;
    picture.page_size = group->page_size ? group->page_size : picture.page_size;
    picture.request =
        (struct piece){reservation && event->address ? event->address - picture.address : 0,
                       event->size, max_u64(group->legal_size, event->size)};
    offer(replay->report, picture);
}
