/* A map from keys to values that it owns, on tsearch. Keys are compared byte for byte. A value
 * never moves, and the values are visited in the order in which they were added. */
#pragma once

#include "common/base/numbers.h"

#include <string.h>

/* The map copies a key's bytes. A structure that serves as one must have no padding. */
struct key {
    const void *bytes;
    size_t length;
};

#define NUMBER_KEY(number) ((struct key){&(uint64_t){(number)}, sizeof(uint64_t)})

static inline struct key string_key(const char *string)
{
    return (struct key){string, strlen(string)};
}

/* Starts zeroed. */
struct map {
    void *root;
    struct map_entry *first, *last;
    size_t count;
};

/* NULL if the key is not there. */
void *map_find(const struct map *map, struct key key);

/* The key's value, which is `size` zeroed bytes if it is new. `is_new` may be NULL. */
void *map_find_or_add(struct map *map, struct key key, size_t size, bool *is_new)
    __attribute__((returns_nonnull));

/* For a map that serves as a set. Returns whether the key is new. */
bool map_add_key(struct map *map, struct key key);

/* Both give NULL at the end. */
void *map_first(const struct map *map);
void *map_next(const void *value);

/* The key under which a value is kept. A NUL follows its bytes. */
struct key map_key_of(const void *value);

void map_remove(struct map *map, void *value);

/* Empties the map. `release`, unless NULL, frees what each value points to. */
void map_clear(struct map *map, void (*release)(void *value));
