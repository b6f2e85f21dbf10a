/* What a rule has to say about one call. */
#pragma once

#include "call.h"
#include "contract/rules.h"
#include "contract/settings.h"
#include "os/stack.h"

struct finding {
    enum rule_id rule;
    const struct call *call;
    struct text message; /* lines, each ending in a newline */
    struct stack stack;

    /* Of size rules and fix-refused. */
    bool has_sizes;
    size_t page_size;
    enum fix_mode remedy; /* the mode that would get this call through; FIX_OFF if none */

    uint64_t query_seq;
    size_t asked_size;
    struct stack query_stack;

    uint64_t conflict_seq; /* the earlier call that this one conflicts with */
};
