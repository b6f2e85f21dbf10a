/* Small macros, arithmetic and memory, which every part uses. */
#pragma once

#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
/* Keeps a rare case out of the way of healthy calls, whose cost is mostly that of fetching code. */
#define COLD __attribute__((cold, noinline))
/* For a function that every healthy call goes through: all but the cold code is inlined into it. */
#define HOT __attribute__((hot, flatten))
#define EXPORT __attribute__((visibility("default")))

/* POSIX lets functions and void * convert to each other; ISO C needs to be told. */
#define AS_FUNCTION(type, pointer) (__extension__(type)(pointer))
#define AS_POINTER(function) (__extension__(void *)(function))

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* As qsort wants it. */
static inline int compare_u64(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static inline uint64_t add_saturating(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static inline uint64_t subtract_to_zero(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

/* Folds one more value into a hash. At 64 bits, equal hashes are taken for equal keys. */
static inline uint64_t hash_number(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15 + 1;
    return hash ^ hash >> 32;
}

/* False for a unit of 0, which stands for "unknown" throughout. */
static inline bool is_multiple(uint64_t value, uint64_t unit)
{
    return unit != 0 && value % unit == 0;
}

/* 0 when the unit is unknown or the result does not fit. */
static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
    if (unit == 0)
        return 0;
    const uint64_t missing = (unit - value % unit) % unit;
    return value > UINT64_MAX - missing ? 0 : value + missing;
}

/* Memory for the trees and the ledger. The tool and the simulator take it from malloc. The library
 * allocates under a lock, and a host can replace malloc, so it has os/kernel_heap.c. */
void *heap_allocate(size_t size); /* zeroed, or NULL */
void heap_free(void *memory);

/* A GNU build id, by which the tool knows that a binary is the one that ran. */
struct build_id {
    char hex[41]; /* the first 20 bytes; empty when there is none */
};

/* Looks through one PT_NOTE segment; leaves `id` alone if it is not there. */
void build_id_find(const unsigned char *notes, size_t size, size_t alignment, struct build_id *id);
