/* Allocation for the tool, which ends with status 2 when there is none to be had. */
#pragma once

#include "util/interval.h"
#include "util/text.h"

/* The statuses of `zealign report`; every subcommand uses STATUS_TROUBLE. */
enum status {
    STATUS_CLEAN,
    STATUS_FINDINGS,
    STATUS_TROUBLE,
    STATUS_NO_CALLS
};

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

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length);
uint64_t hash_string(uint64_t hash, const char *string);
