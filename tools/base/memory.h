/* Allocation for the tool, which ends with status 2 when there is none to be had. */
#pragma once

#include "common/base/interval.h"
#include "common/base/text.h"

/* Zeroed. */
void *must_allocate(size_t size) __attribute__((returns_nonnull));
char *must_copy(const char *string) __attribute__((returns_nonnull));
char *must_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* Returns `items` with room for one more than `count`; capacity follows from the count. */
void *must_extend(void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));

/* A text that grows as needed; free its data. */
struct text text_growing(void);

/* The node with this key, made of `size` zeroed bytes if it is new. */
void *node_for(struct interval_tree *tree, uint64_t key, size_t size, bool *is_new)
    __attribute__((returns_nonnull));

/* For qsort, over pointers to strings or over structures that start with one. */
int compare_strings(const void *first, const void *second);
