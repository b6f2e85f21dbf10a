#include "os/stack.h"

#include "os/modules.h"
#include "os/process.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    MOST_FRAMES = 48, /* ours included */
    MOST_STACKS = 16384,
    BUCKETS = 1024
};

struct stack {
    struct stack *next;
    uint64_t hash;
    _Atomic(struct frames *) named;
    size_t depth;
    const void *addresses[];
};

static struct {
    _Atomic(struct stack *) buckets[BUCKETS]; /* only ever added to, so they need no lock */
    atomic_uint count;
} stacks;

static struct stack *keep(void *const *addresses, size_t depth, uint64_t hash)
{
    _Atomic(struct stack *) *bucket = &stacks.buckets[hash % BUCKETS];
    for (;;) {
        struct stack *first = *bucket;
        for (struct stack *known = first; known; known = known->next)
            if (known->hash == hash)
                return known;
        struct stack *stack =
            stacks.count < MOST_STACKS ? malloc(sizeof *stack + depth * sizeof *addresses) : NULL;
        if (!stack)
            return NULL;
        *stack = (struct stack){.next = first, .hash = hash, .depth = depth};
        memcpy(stack->addresses, addresses, depth * sizeof *addresses);
        if (atomic_compare_exchange_strong(bucket, &first, stack)) {
            stacks.count++;
            return stack;
        }
        free(stack);
    }
}

const void *stack_here(void)
{
    if (!modules_enter())
        return NULL;
    void *addresses[MOST_FRAMES];
    const int count = backtrace(addresses, MOST_FRAMES);
    modules_leave();

    /* A sanitizer's interceptor comes before our frames. */
    int first = 0;
    while (first < count && !module_is_ours(addresses[first]))
        first++;
    size_t depth = 0;
    uint64_t hash = 0;
    for (int i = first; i < count; i++) {
        if (!module_is_ours(addresses[i])) {
            hash = hash_number(hash, (uintptr_t)addresses[i]);
            addresses[depth++] = addresses[i];
        }
    }
    return keep(addresses, depth, hash);
}

/* A module may be unloaded before its name is shown. */
static const char *copy(const char *string, size_t length)
{
    const char *kept = strndup(string, length);
    return kept ? kept : "";
}

/* The innermost identifier of a C++ name, or a C name as it is. */
static const char *copy_function_name(const char *symbol)
{
    const char *name = symbol;
    size_t length = strlen(symbol);
    if (starts_with(symbol, "_Z")) {
        const char *cursor = symbol + 2 + strspn(symbol + 2, "NK");
        while (*cursor >= '1' && *cursor <= '9') {
            char *digits_end;
            length = strtoul(cursor, &digits_end, 10);
            name = digits_end;
            length = strnlen(name, length);
            cursor = name + length;
        }
    }
    return copy(name, min_u64(length, NAME_MAX));
}

/* Generated code, and a module that has been unloaded, keep only their address. */
static struct frame name_frame(const void *address)
{
    struct frame frame = {"", "", (uintptr_t)address, "", "", 0};
    struct module module;
    if (!module_find(address, &module))
        return frame;
    char bytes[PATH_MAX];
    struct text path = text_over(bytes, sizeof bytes);
    process_put_path(&path, module.path[0] ? module.path : process_executable());
    frame.module = copy(path.data, path.length);
    frame.build_id = copy(module.build_id.hex, sizeof module.build_id.hex);
    frame.offset -= module.bias;
    Dl_info info;
    if (dladdr((const char *)address - 1, &info) && info.dli_sname)
        frame.function = copy_function_name(info.dli_sname);
    return frame;
}

const struct frames *stack_frames(const void *id)
{
    static const struct frames none;
    struct stack *stack = (struct stack *)(uintptr_t)id;
    if (!stack || stack->named)
        return stack ? stack->named : &none;

    struct frames *frames = malloc(sizeof *frames + stack->depth * sizeof(struct frame));
    if (!frames)
        return &none;
    *frames = (struct frames){stack->depth, (struct frame *)(frames + 1)};
    for (size_t i = 0; i < stack->depth; i++)
        frames->items[i] = name_frame(stack->addresses[i]);
    stack->named = frames;
    return frames;
}

const void *stack_address(const void *id, const struct frame *frame)
{
    return ((const struct stack *)id)->addresses[frame - stack_frames(id)->items];
}
