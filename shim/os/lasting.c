/* Hands out memory from the front of a block, and chains what is kept in it. */
#include "os/lasting.h"
#include "common/base/numbers.h"
#include "os/own_pages.h"

#include <string.h>

enum {
    BUCKETS = 8192,
    BLOCK_WORDS = 16383
};

struct block {
    atomic_size_t used;
    uint64_t words[BLOCK_WORDS];
};

struct lasting_string {
    struct lasting lasting;
    char chars[];
};

static struct block first_block; /* all that most programs need */
static _Atomic(struct block *) newest_block = &first_block;
static _Atomic(struct lasting *) buckets[BUCKETS];

void *lasting_allocate(size_t size)
{
    const size_t words = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    while (words <= BLOCK_WORDS) {
        struct block *block = newest_block;
        const size_t first = atomic_fetch_add(&block->used, words);
        if (first + words <= BLOCK_WORDS)
            return &block->words[first];
        struct block *fresh = own_pages_map(sizeof *block);
        if (!fresh)
            break;
        if (!atomic_compare_exchange_strong(&newest_block, &block, fresh))
            own_pages_unmap(fresh, sizeof *block);
    }
    return NULL;
}

static struct lasting *find_in(struct lasting *chain, uint64_t hash)
{
    while (chain && chain->hash != hash)
        chain = chain->next;
    return chain;
}

void *lasting_find(uint64_t hash)
{
    return find_in(buckets[hash % BUCKETS], hash);
}

void *lasting_add(struct lasting *item)
{
    _Atomic(struct lasting *) *bucket = &buckets[item->hash % BUCKETS];
    struct lasting *first = *bucket;
    do {
        struct lasting *equal = find_in(first, item->hash);
        if (equal)
            return equal;
        item->next = first;
    } while (!atomic_compare_exchange_weak(bucket, &first, item));
    return item;
}

const char *lasting_string(const char *chars, size_t length)
{
    uint64_t hash = UINT64_MAX;
    for (size_t i = 0; i < length; i++)
        hash = hash_number(hash, (unsigned char)chars[i]);
    struct lasting_string *string = lasting_find(hash);
    if (!string && (string = lasting_allocate(sizeof *string + length + 1))) {
        string->lasting.hash = hash;
        memcpy(string->chars, chars, length);
        string = lasting_add(&string->lasting);
    }
    return string ? string->chars : "";
}
