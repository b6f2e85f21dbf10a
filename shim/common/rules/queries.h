/* The page-size queries that each device has answered, kept so that a refusal can name one. */
#pragma once

#include "common/base/interval.h"
#include "common/ledger/step.h"

struct past_query {
    uint64_t seq; /* 0 when there is none */
    size_t size;
    size_t answer;
    size_t asked_size; /* of the async_malloc that it served */
    bool is_one_byte;  /* it asked about 1 byte in place of the real size */
    const void *stack;
};

/* Starts zeroed. */
struct queries {
    struct interval_tree devices;
    struct interval_tree illegal_sizes; /* that async_malloc has made of a 1-byte answer */
};

/* Whether this answered query may be blamed later, and so needs its stack. */
bool queries_want_stack(const struct queries *queries, const struct step *query);

/* Takes an answered query. */
void queries_remember(struct queries *queries, const struct step *query, const void *stack);

/* The query whose answer explains why `value`, in this call, is no multiple of `page_size`. One
 * about the same device comes first, but programs also ask one card and allocate on all. */
struct past_query queries_blame(const struct queries *queries, const struct step *step,
                                uint64_t value, size_t page_size);

struct past_query queries_last_one_byte(const struct queries *queries);

void queries_clear(struct queries *queries);
