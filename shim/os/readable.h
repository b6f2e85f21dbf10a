/* Memory that may not be there: the kernel is asked before it is read. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For a function that reads what belongs to others, which a sanitizer would take for a fault. */
#define UNCHECKED __attribute__((no_sanitize("address", "thread", "undefined")))

enum {
    SMALLEST_PAGE = 4096
};

static inline uintptr_t page_of(uintptr_t address)
{
    return address / SMALLEST_PAGE * SMALLEST_PAGE;
}

/* Addresses that have been shown to be readable. A proof goes stale, so it is not kept beyond the
 * task for which it was made. */
struct readable {
    uintptr_t start, end;
};

static inline bool readable_holds(const struct readable *proof, uintptr_t address, size_t size)
{
    return address >= proof->start && address <= proof->end && size <= proof->end - address;
}

/* Whether these bytes can be read. Unless `proof` holds them already, this takes a system call for
 * each of their pages, and moves `proof` to those. It keeps errno. */
bool readable_prove(struct readable *proof, uintptr_t address, size_t size);

/* Proves, and copies. */
bool readable_copy(struct readable *proof, void *to, uintptr_t from, size_t size);
