/* Keeps and searches a ring of endings. Searching is rare, and so is plain. */
#include "common/ledger/endings.h"
#include "common/base/macros.h"

void endings_note(struct endings *endings, uint64_t seq, uintptr_t name, size_t size)
{
    endings->ring[endings->count++ % COUNT_OF(endings->ring)] = (struct ending){seq, name, size};
}

static struct extent latest(const struct endings *endings, uintptr_t name, bool by_range)
{
    struct extent found = {0};
    for (size_t i = 0; i < COUNT_OF(endings->ring); i++) {
        const struct ending *ending = &endings->ring[i];
        const bool matches = by_range ? name - ending->name < ending->size : name == ending->name;
        if (matches && ending->seq > found.seq)
            found = (struct extent){ending->seq, ending->name, .size = ending->size};
    }
    return found;
}

struct extent endings_named(const struct endings *endings, uintptr_t name)
{
    return latest(endings, name, false);
}

struct extent endings_holding(const struct endings *endings, uintptr_t address)
{
    return latest(endings, address, true);
}
