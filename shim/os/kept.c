/* The table's chains. */
#include "os/kept.h"

#include <stdlib.h>

enum {
    BUCKETS = 8192
};

static _Atomic(struct kept *) buckets[BUCKETS];

static struct kept *find_in(struct kept *chain, uint64_t hash)
{
    while (chain && chain->hash != hash)
        chain = chain->next;
    return chain;
}

void *kept_find(uint64_t hash)
{
    return find_in(buckets[hash % BUCKETS], hash);
}

void *kept_add(struct kept *item)
{
    _Atomic(struct kept *) *bucket = &buckets[item->hash % BUCKETS];
    struct kept *first = *bucket;
    do {
        struct kept *equal = find_in(first, item->hash);
        if (equal) {
            free(item);
            return equal;
        }
        item->next = first;
    } while (!atomic_compare_exchange_weak(bucket, &first, item));
    return item;
}
