/* Decides what to send to the driver. Pure: a request and the facts in, a plan out. */
#pragma once

#include "contract/settings.h"
#include "ledger.h"

/* The size to send for a 1-byte query: async_malloc's own, or else where pages first step up. */
size_t fix_query_size(bool in_async_malloc, size_t asked_size, size_t first_step);

struct plan fix_plan(enum fix_mode mode, const struct call *call, const struct ledger_view *view);

/* GetAccessAttribute's answer, in the caller's sizes. */
size_t fix_access_extent(const struct call *call, const struct ledger_view *view, size_t answer);
