#include "base/memory.h"

#include "base/status.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *must_have(void *memory)
{
    if (!memory) {
        (void)fputs("zealign: out of memory\n", stderr);
        exit(STATUS_TROUBLE);
    }
    return memory;
}

void *must_allocate(size_t size)
{
    return must_have(calloc(1, max_u64(size, 1)));
}

char *must_format(const char *format, ...)
{
    char *string;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&string, format, arguments);
    va_end(arguments);
    return must_have(length < 0 ? NULL : string);
}

void *must_extend(void *items, size_t count, size_t item_size)
{
    if (items && (count & (count - 1)))
        return items;
    return must_have(realloc(items, max_u64(2 * count, 1) * item_size));
}

void free_pointer_at(const void *variable)
{
    void *pointer;
    memcpy(&pointer, variable, sizeof pointer);
    free(pointer);
}

static void grow(struct text *text, size_t capacity)
{
    text->data = must_have(realloc(text->data, capacity));
    text->capacity = capacity;
}

struct text text_growing(void)
{
    return (struct text){.data = must_allocate(64), .capacity = 64, .grow = grow};
}

int compare_strings(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}
