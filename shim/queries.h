/* The page-size queries that each device has answered, kept so that a refusal can name one. */
#pragma once

#include "call.h"
#include "os/stack.h"
#include "util/pages.h"

struct past_query {
    uint64_t seq; /* 0 when there is none */
    size_t size;
    size_t answer;
    size_t asked_size; /* of the async_malloc that it served */
    bool is_one_byte;  /* it asked about 1 byte in place of the real size */
    bool rewritten;
    struct stack stack;
};

/* Whether remembering this query would add nothing. Takes no lock. */
bool queries_know(ze_device_handle_t device, size_t size, size_t answer);

/* These take the state lock themselves. */

/* `doomed_size` is the illegal size that async_malloc will make of this answer, or 0. */
void queries_remember(const struct call *query, bool is_one_byte, size_t doomed_size);

/* The query whose answer explains why `value` is no multiple of `page_size`, on `device` or, for
 * NULL, on any. `size` is that of the refused call. */
struct past_query queries_blame(ze_device_handle_t device, uint64_t value, size_t page_size,
                                size_t size);
struct past_query queries_last_one_byte(ze_device_handle_t device);

/* pages_first_step, asked once for each device so that the answer never changes. */
size_t queries_first_step(const struct page_source *source);
