/* Allocation for the tool. Nothing here returns NULL: without memory, the tool ends with status 2.
 */
#pragma once

#include "common/base/text.h"

/* Returns what an allocating function has returned, unless that is NULL. */
void *must_have(void *memory) __attribute__((returns_nonnull));

/* Zeroed. */
void *must_allocate(size_t size) __attribute__((returns_nonnull));
char *must_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

#define must_copy(string) must_format("%s", string)

/* Returns `items` with room for one more than `count`; capacity follows from the count. */
void *must_extend(void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));

/* Makes room for one more element, counts it, and is that element. */
#define APPEND(items, count)                                                                       \
    (*((items) = must_extend(items, count, sizeof(__typeof__(*(items)))), &(items)[(count)++]))

/* On a pointer, or a text, that is to be freed when its scope ends. */
#define AUTO_FREE __attribute__((cleanup(free_pointer_at)))
void free_pointer_at(const void *variable);

/* A text that grows as needed; free its data. */
struct text text_growing(void);
#define SCRATCH_TEXT(name) AUTO_FREE struct text name = text_growing()

/* For qsort, over pointers to strings or over structures that start with one. */
int compare_strings(const void *first, const void *second);
