#include "base/names.h"

#include "base/map.h"

#include <string.h>

void names_add(struct names *names, const char *name)
{
    if (!*name)
        return;
    bool is_new;
    const void *kept = map_find_or_add(&names->all, string_key(name), 0, &is_new);
    names->total += is_new;
    if (is_new && names->count < MOST_NAMES)
        names->items[names->count++] = map_key_of(kept).bytes;
}

void names_clear(struct names *names)
{
    map_clear(&names->all, NULL);
    *names = (struct names){0};
}
