#include "os/stack.h"

#include "os/process.h"
#include "util/escape.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    OWN_FRAMES = 10
};

static atomic_uint threads_in_linker;

/* Set in a child forked while another thread walked the list of modules. That list's lock stays
 * taken for ever there, so the child does without stacks. */
static bool linker_is_stuck;

void stack_after_fork(void)
{
    linker_is_stuck |= atomic_exchange(&threads_in_linker, 0) != 0;
}

void stack_capture(struct stack *stack)
{
    stack->depth = 0;
    if (linker_is_stuck)
        return;
    void *frames[STACK_DEPTH + OWN_FRAMES];
    threads_in_linker++;
    const int count = backtrace(frames, COUNT_OF(frames));
    threads_in_linker--;

    /* A sanitizer's interceptor comes before our frames. */
    int first = 0;
    while (first < count && !module_is_ours(frames[first]))
        first++;
    for (int i = first; i < count && stack->depth < STACK_DEPTH; i++)
        if (!module_is_ours(frames[i]))
            stack->frames[stack->depth++] = frames[i];
}

static struct located_frame locate(const void *address)
{
    struct module module;
    threads_in_linker++;
    const bool found = !linker_is_stuck && module_find(address, &module);
    threads_in_linker--;
    if (!found)
        return (struct located_frame){.offset = (uintptr_t)address};
    return (struct located_frame){.module = module.path[0] ? module.path : process_executable(),
                                  .offset = (uintptr_t)address - module.bias,
                                  .build_id = module.build_id};
}

void stack_locate(const struct stack *stack, struct located_stack *located)
{
    located->depth = stack->depth;
    for (unsigned i = 0; i < stack->depth; i++)
        located->frames[i] = locate(stack->frames[i]);
}

/* The innermost identifier of a C++ name, or a C name as it is. */
static void put_function_name(struct text *text, const char *symbol)
{
    const char *name = symbol;
    size_t length = strlen(symbol);
    if (strncmp(symbol, "_Z", 2) == 0) {
        const char *cursor = symbol + 2 + strspn(symbol + 2, "NK");
        while (*cursor >= '1' && *cursor <= '9') {
            char *digits_end;
            length = strtoul(cursor, &digits_end, 10);
            name = digits_end;
            length = strnlen(name, length);
            cursor = name + length;
        }
    }
    char buffer[96];
    struct text plain = text_over(buffer, sizeof buffer);
    text_put(&plain, name, length);
    escape_visible(text, buffer);
}

static void put_frame(struct text *text, const void *address)
{
    const struct located_frame frame = locate(address);
    Dl_info info;
    const bool named = frame.module && dladdr((const char *)address - 1, &info) && info.dli_sname;
    if (named) {
        put_function_name(text, info.dli_sname);
        text_puts(text, " in ");
    }
    escape_visible(text, frame.module ? path_base(frame.module) : "unknown code");
    if (!named) {
        text_putc(text, '+');
        text_hex(text, frame.offset);
    }
}

static bool lies_in(const void *address, const char *prefix)
{
    const char *module = locate(address).module;
    return module && strncmp(path_base(module), prefix, strlen(prefix)) == 0;
}

void stack_describe(const struct stack *stack, struct text *text)
{
    if (stack->depth == 0) {
        text_puts(text, "no stack");
        return;
    }
    /* What a person recognises is the place where their code enters SYCL, if it does. */
    unsigned outside = 0;
    while (outside < stack->depth && !lies_in(stack->frames[outside], "libsycl"))
        outside++;
    if (outside == stack->depth)
        outside = 0;
    while (outside < stack->depth && lies_in(stack->frames[outside], "libsycl"))
        outside++;
    if (outside > 0) {
        put_frame(text, stack->frames[outside - 1]);
        if (outside == stack->depth)
            return;
        text_puts(text, ", ");
    }
    text_puts(text, "called from ");
    put_frame(text, stack->frames[outside]);
}
