#include "report/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *memory)
{
    if (!memory) {
        (void)fputs("zealign: out of memory\n", stderr);
        exit(STATUS_TROUBLE);
    }
    return memory;
}

void *must_allocate(size_t size)
{
    return checked(calloc(1, max_u64(size, 1)));
}

char *must_copy(const char *string)
{
    return checked(strdup(string));
}

char *must_format(const char *format, ...)
{
    struct text text = text_growing();
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text.data;
}

void *must_extend(void *items, size_t count, size_t item_size)
{
    if (items && (count & (count - 1)))
        return items;
    return checked(realloc(items, max_u64(2 * count, 1) * item_size));
}

static void grow(struct text *text, size_t capacity)
{
    text->data = checked(realloc(text->data, capacity));
    text->capacity = capacity;
}

struct text text_growing(void)
{
    return (struct text){.data = must_allocate(64), .capacity = 64, .grow = grow};
}

void *node_for(struct interval_tree *tree, uint64_t key, size_t size, bool *is_new)
{
    struct interval *node = interval_at(tree, key);
    if (is_new)
        *is_new = !node;
    if (!node) {
        node = must_allocate(size);
        interval_insert(tree, node, key, 1);
    }
    return node;
}

/* FNV-1a. At 64 bits, equal hashes are taken for equal keys. */
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
    hash ^= 0xcbf29ce484222325;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return hash;
}

uint64_t hash_string(uint64_t hash, const char *string)
{
    return hash_bytes(hash, string, strlen(string) + 1);
}
