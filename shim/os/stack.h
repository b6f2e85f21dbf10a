/* Call stacks: cheap to take, and located only when a finding needs them. */
#pragma once

#include "os/modules.h"
#include "util/text.h"

enum {
    STACK_DEPTH = 24
};

/* Return addresses, innermost first, without this library's own. */
struct stack {
    unsigned depth;
    const void *frames[STACK_DEPTH];
};

struct located_frame {
    const char *module; /* NULL for generated code, or a module that has been unloaded */
    uintptr_t offset;
    struct build_id build_id;
};

struct located_stack {
    unsigned depth;
    struct located_frame frames[STACK_DEPTH];
};

/* All three call into the dynamic linker: hold no lock. */
void stack_capture(struct stack *stack);
void stack_locate(const struct stack *stack, struct located_stack *located);

/* "get_mem_granularity in libsycl.so.8, called from app+0x11f3" */
void stack_describe(const struct stack *stack, struct text *text);

void stack_after_fork(void);
