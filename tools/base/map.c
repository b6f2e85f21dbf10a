#include "base/map.h"

#include "base/memory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* One allocation: this, then the value, then the key's bytes. */
struct map_entry {
    struct key key; /* first, so that an entry can be compared with a bare key */
    struct map_entry *previous, *next;
    max_align_t value[];
};

static int compare_keys(const void *first, const void *second)
{
    const struct key *a = first;
    const struct key *b = second;
    return a->length == b->length ? memcmp(a->bytes, b->bytes, a->length)
                                  : compare_u64(a->length, b->length);
}

static struct map_entry *entry_of(const void *value)
{
    return (struct map_entry *)((uintptr_t)value - offsetof(struct map_entry, value));
}

void *map_find(const struct map *map, struct key key)
{
    struct map_entry *const *found = tfind(&key, &map->root, compare_keys);
    return found ? (*found)->value : NULL;
}

void *map_find_or_add(struct map *map, struct key key, size_t size, bool *is_new)
{
    void *found = map_find(map, key);
    if (is_new)
        *is_new = !found;
    if (found)
        return found;
    struct map_entry *entry = must_allocate(sizeof *entry + size + key.length + 1);
    entry->key =
        (struct key){memcpy((char *)entry->value + size, key.bytes, key.length), key.length};
    must_have(tsearch(entry, &map->root, compare_keys));
    entry->previous = map->last;
    *(map->last ? &map->last->next : &map->first) = entry;
    map->last = entry;
    map->count++;
    return entry->value;
}

bool map_add_key(struct map *map, struct key key)
{
    bool is_new;
    map_find_or_add(map, key, 0, &is_new);
    return is_new;
}

void *map_first(const struct map *map)
{
    return map->first ? map->first->value : NULL;
}

void *map_next(const void *value)
{
    struct map_entry *next = entry_of(value)->next;
    return next ? next->value : NULL;
}

struct key map_key_of(const void *value)
{
    return entry_of(value)->key;
}

void map_remove(struct map *map, void *value)
{
    struct map_entry *entry = entry_of(value);
    tdelete(entry, &map->root, compare_keys);
    *(entry->previous ? &entry->previous->next : &map->first) = entry->next;
    *(entry->next ? &entry->next->previous : &map->last) = entry->previous;
    map->count--;
    free(entry);
}

void map_clear(struct map *map, void (*release)(void *value))
{
    for (void *value = map_first(map); release && value; value = map_next(value))
        release(value);
    tdestroy(map->root, free);
    *map = (struct map){0};
}
