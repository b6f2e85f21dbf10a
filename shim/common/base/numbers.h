/* Arithmetic on sizes and addresses that cannot wrap round. */
#pragma once

#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

/* Units are nearly always powers of two, and a division takes as long as fifty other instructions.
 */
static inline uint64_t remainder_of(uint64_t value, uint64_t unit)
{
    return unit & (unit - 1) ? value % unit : value & (unit - 1);
}

/* False for a unit of 0, which stands for "unknown" throughout. */
static inline bool is_multiple(uint64_t value, uint64_t unit)
{
    return unit != 0 && remainder_of(value, unit) == 0;
}

/* 0 when the unit is unknown or the result does not fit. */
static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
    if (unit == 0)
        return 0;
    const uint64_t missing = remainder_of(unit - remainder_of(value, unit), unit);
    return value > UINT64_MAX - missing ? 0 : value + missing;
}
