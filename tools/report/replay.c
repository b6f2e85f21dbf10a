#include "report/replay.h"

#include "report/pictures.h"

#include <stdlib.h>

struct event event_from(const struct record *record)
{
    const char *const *field = record->field;
    const uint64_t size = json_to_number(field[FIELD_size]);
    return (struct event){.call =
                              (enum call_id)json_choose(field[FIELD_call], call_names, CALL_COUNT),
                          .succeeded = json_equals(field[FIELD_result], "ZE_RESULT_SUCCESS"),
                          .host_memory = json_is_true(field[FIELD_host_memory]),
                          .seq = json_to_number(field[FIELD_seq]),
                          .origin_seq = json_to_number(field[FIELD_origin_seq]),
                          .time_ns = json_to_number(field[FIELD_time_ns]),
                          .size = size,
                          .sent_size = max_u64(json_to_number(field[FIELD_sent_size]), size),
                          .page_size = json_to_number(field[FIELD_page_size]),
                          .added_bytes = json_to_number(field[FIELD_added_bytes]),
                          .asked_size = json_to_number(field[FIELD_asked_size]),
                          .address = json_to_number(field[FIELD_address]),
                          .physical = json_to_number(field[FIELD_physical])};
}

/* A thread can log its use of an address before another logs the Free that made it available, so
 * two objects may briefly share one. This finds the one made by call `seq`, or else the newest. */
static struct live_object *find(const struct interval_tree *tree, uint64_t point, uint64_t seq)
{
    enum {
        MOST_SHARING = 256 /* bounds the work on a log that has lost its frees */
    };
    struct live_object *best = NULL;
    struct live_object *object = NULL;
    for (int i = 0; i < MOST_SHARING; i++) {
        object = interval_next(tree, object, point, add_saturating(point, 1));
        if (!object || object->seq == seq)
            return object ? object : best;
        if (!best || object->order > best->order)
            best = object;
    }
    return best;
}

struct live_reservation *replay_reservation_at(const struct replay *replay, uint64_t address)
{
    return (struct live_reservation *)find(&replay->reservations, address, UINT64_MAX);
}

struct live_reservation *replay_reservation_for(const struct replay *replay, uint64_t size)
{
    INTERVAL_FOR_ALL (struct live_reservation, reservation, &replay->reservations)
        if (reservation->object.size == size && reservation->maps.count == 0)
            return reservation;
    return NULL;
}

static void *add(const struct replay *replay, struct interval_tree *tree, size_t node_size,
                 uint64_t start, uint64_t length, const struct event *event)
{
    struct live_object *object = must_allocate(node_size);
    *object = (struct live_object){.seq = event->seq,
                                   .order = replay->report->records,
                                   .size = event->size,
                                   .sent_size = event->sent_size,
                                   .page_size = event->page_size};
    interval_insert(tree, &object->range, start, max_u64(length, 1));
    return object;
}

static void add_small(const struct replay *replay, struct small_objects *small,
                      struct live_object *object)
{
    object->is_small = object->page_size && object->page_size == replay->small_page;
    small->count += object->is_small;
    small->bytes += object->is_small ? object->size : 0;
    if (small->count > small->peak_count) {
        small->peak_count = small->count;
        small->bytes_at_peak = small->bytes;
    }
}

static void remove_small(struct small_objects *small, const struct live_object *object)
{
    small->count -= object->is_small;
    small->bytes -= object->is_small ? object->size : 0;
}

static void play_query(struct replay *replay, const struct event *event)
{
    const bool rewritten = event->sent_size != event->size;
    if (event->size == 1 && !rewritten && !replay->small_page)
        replay->small_page = event->page_size;
    if (rewritten && !event->asked_size)
        replay->usage.rounded_page = event->page_size;
    replay->usage.added_reserved += event->added_bytes;
    replay->usage.added_physical += event->added_bytes;
}

static void play_reserve(struct replay *replay, const struct event *event)
{
    struct usage *usage = &replay->usage;
    struct live_object *object = add(replay, &replay->reservations, sizeof(struct live_reservation),
                                     event->address, event->sent_size, event);
    add_small(replay, &replay->small_reservations, object);
    replay->report->reservations_seen++;
    usage->held_reservations++;
    usage->held_reserved += event->sent_size;
    usage->added_reserved += event->sent_size - event->size;
    usage->peak_reserved = max_u64(usage->peak_reserved, usage->held_reserved);
}

static void play_create(struct replay *replay, const struct event *event)
{
    struct usage *usage = &replay->usage;
    struct live_object *object =
        add(replay, &replay->physicals, sizeof *object, event->physical, 1, event);
    add_small(replay, &replay->small_physicals, object);
    usage->held_physicals++;
    usage->held_physical += event->sent_size;
    usage->added_physical += event->sent_size - event->size;
    usage->rounded_by_caller += usage->rounded_page && !event->host_memory;
    usage->peak_physical = max_u64(usage->peak_physical, usage->held_physical);
}

static void play_map(struct replay *replay, const struct event *event)
{
    struct live_reservation *reservation = replay_reservation_at(replay, event->address);
    if (!reservation)
        return;
    replay->packs |= reservation->object.range.start != event->address;
    if (!event->succeeded)
        return;
    struct live_object *stale = interval_at(&reservation->maps, event->address);
    if (stale)
        interval_remove(&reservation->maps, &stale->range);
    replay->usage.held_maps += !stale;
    free(stale);
    add(replay, &reservation->maps, sizeof(struct live_object), event->address, event->size, event);
}

static void play_unmap(struct replay *replay, const struct event *event)
{
    const uint64_t end = add_saturating(event->address, event->size);
    INTERVAL_FOR_EACH (struct live_reservation, reservation, &replay->reservations, event->address,
                       end) {
        pictures_before_unmap(replay, reservation);
        INTERVAL_FOR_EACH (struct live_object, map, &reservation->maps, event->address, end) {
            if (map->range.start < event->address || map->range.end > end)
                continue;
            interval_remove(&reservation->maps, &map->range);
            replay->usage.held_maps--;
            free(map);
        }
    }
}

static void drop_reservation(struct replay *replay, struct live_reservation *reservation)
{
    pictures_retire(replay, reservation);
    interval_clear(&reservation->maps, free);
    interval_remove(&replay->reservations, &reservation->object.range);
    free(reservation);
}

static void play_free(struct replay *replay, const struct event *event)
{
    struct live_reservation *reservation =
        (struct live_reservation *)find(&replay->reservations, event->address, event->origin_seq);
    if (!reservation)
        return;
    remove_small(&replay->small_reservations, &reservation->object);
    replay->usage.held_reservations--;
    replay->usage.held_reserved -= reservation->object.sent_size;
    replay->usage.held_maps -= reservation->maps.count;
    drop_reservation(replay, reservation);
}

static void play_destroy(struct replay *replay, const struct event *event)
{
    struct live_object *object = find(&replay->physicals, event->physical, event->origin_seq);
    if (!object)
        return;
    remove_small(&replay->small_physicals, object);
    replay->usage.held_physicals--;
    replay->usage.held_physical -= object->sent_size;
    interval_remove(&replay->physicals, &object->range);
    free(object);
}

void replay_call(struct replay *replay, const struct event *event)
{
    static void (*const players[CALL_COUNT + 1])(struct replay *, const struct event *) = {
        [CALL_QUERY] = play_query,    [CALL_RESERVE] = play_reserve, [CALL_CREATE] = play_create,
        [CALL_MAP] = play_map,        [CALL_UNMAP] = play_unmap,     [CALL_FREE] = play_free,
        [CALL_DESTROY] = play_destroy};
    replay->usage.rewritten_calls += event->sent_size != event->size;
    if (players[event->call] && (event->succeeded || event->call == CALL_MAP))
        players[event->call](replay, event);
    pictures_tick(replay, event->time_ns);
}

void replay_end(struct replay *replay)
{
    while (replay->reservations.root)
        drop_reservation(replay, (struct live_reservation *)replay->reservations.root);
    interval_clear(&replay->physicals, free);
    pictures_end_process(replay);
}
