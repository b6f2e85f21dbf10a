/* Takes, keeps and names stacks. */
#include "os/stack.h"
#include "os/guest.h"
#include "os/modules.h"
#include "os/process.h"
#include "os/symbols.h"

#include <execinfo.h>
#include <stdatomic.h>

enum {
    MOST_FRAMES = 48, /* ours included */
    MAKER_FRAMES = 6,
    BUCKETS = 4096
};

struct stack {
    struct stack *next;
    uint64_t hash;
    _Atomic(const struct frames *) named, maker;
    size_t depth;
    const void *addresses[];
};

static struct {
    _Atomic(struct stack *) buckets[BUCKETS]; /* only ever added to, so they need no lock */
    _Atomic uint64_t unloads;                 /* when a stack was last taken */
} stacks;

static const struct frames no_frames;

static struct stack *find(struct stack *known, uint64_t hash)
{
    while (known && known->hash != hash)
        known = known->next;
    return known;
}

COLD static struct stack *keep(const void *const *addresses, size_t depth, uint64_t hash)
{
    _Atomic(struct stack *) *bucket = &stacks.buckets[hash % BUCKETS];
    for (;;) {
        struct stack *first = *bucket;
        if (find(first, hash))
            return find(first, hash);
        struct stack *stack = malloc(sizeof *stack + depth * sizeof *addresses);
        if (!stack)
            return NULL;
        *stack = (struct stack){.next = first, .hash = hash, .depth = depth};
        memcpy(stack->addresses, addresses, depth * sizeof *addresses);
        if (atomic_compare_exchange_strong(bucket, &first, stack))
            return stack;
        free(stack);
    }
}

void stack_prepare(void)
{
    static atomic_bool is_prepared;
    void *address;
    if (!is_prepared && modules_can_unwind())
        is_prepared = backtrace(&address, 1) > 0;
}

size_t stack_callers(const void **callers, size_t most)
{
    const int count = modules_can_unwind() ? backtrace((void **)(uintptr_t)callers, (int)most) : 0;
    /* A sanitizer's interceptor comes before our frames. */
    int first = 0;
    while (first < count && !module_is_ours(callers[first]))
        first++;
    size_t depth = 0;
    for (int i = first; i < count; i++)
        if (!module_is_ours(callers[i]))
            callers[depth++] = callers[i];
    return depth;
}

const void *stack_here(void)
{
    const void *addresses[MOST_FRAMES];
    const size_t depth = stack_callers(addresses, MOST_FRAMES);
    if (!depth)
        return NULL;
    /* Once a module has been unloaded, the same addresses may be those of another. */
    uint64_t hash = modules_unloaded();
    stacks.unloads = hash;
    for (size_t i = 0; i < depth; i++)
        hash = hash_number(hash, (uintptr_t)addresses[i]);
    return keep(addresses, depth, hash);
}

bool stack_has_outer_call(void)
{
    void *addresses[MOST_FRAMES];
    const int count = modules_can_unwind() ? backtrace(addresses, MOST_FRAMES) : 0;
    int entries = 0;
    for (int i = 0; i < count; i++)
        entries += module_is_ours(addresses[i]) && (i == 0 || !module_is_ours(addresses[i - 1]));
    return entries != 1;
}

/* A module may be unloaded before its name is shown. */
static const char *copy(const char *string, size_t length)
{
    const char *kept = strndup(string, length);
    return kept ? kept : "";
}

static const char *copy_path(const char *path)
{
    char *bytes = malloc(PATH_MAX); /* too large for the host's stack */
    if (!bytes)
        return "";
    struct text absolute = text_over(bytes, PATH_MAX);
    process_put_path(&absolute, path);
    const char *kept = copy(absolute.data, absolute.length);
    free(bytes);
    return kept;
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

/* Generated code, and a module that has been unloaded, keep only their address. Finding a
 * function's name takes a search of all that its module exports. */
static struct frame name_frame(const void *address, bool with_function)
{
    struct frame frame = {"", "", (uintptr_t)address, "", "", 0};
    struct module module;
    if (!module_find(address, &module))
        return frame;
    frame.module = copy_path(module.path[0] ? module.path : process_executable);
    frame.build_id = copy(module.build_id.hex, sizeof module.build_id.hex);
    frame.offset -= module.bias;
    const char *symbol =
        with_function ? symbols_name_at(module.bias, module.dynamic, (uintptr_t)address - 1) : NULL;
    if (symbol)
        frame.function = copy_function_name(symbol);
    return frame;
}

/* Two threads may name one stack at once. Each result stays in a list, so that a leak checker in
 * the host does not report the one that is not used. */
static const struct frames *name_frames(const void *const *addresses, size_t count,
                                        size_t with_functions)
{
    static _Atomic(struct named *) latest;
    struct named {
        struct named *earlier;
        struct frames frames;
    } *named = malloc(sizeof *named + count * sizeof(struct frame));
    if (!named)
        return &no_frames;
    *named = (struct named){atomic_exchange(&latest, named), {count, (struct frame *)(named + 1)}};
    for (size_t i = 0; i < count; i++)
        named->frames.items[i] = name_frame(addresses[i], i < with_functions);
    return &named->frames;
}

const struct frames *stack_frames(const void *id)
{
    struct stack *stack = (struct stack *)(uintptr_t)id;
    if (stack && !stack->named)
        stack->named = name_frames(stack->addresses, stack->depth, stack->depth);
    return stack ? stack->named : &no_frames;
}

COLD static const struct frames *find_maker(const struct stack *stack)
{
    KEEP_ERRNO;
    struct frame *items = calloc(stack->depth, sizeof *items);
    if (!items)
        return &no_frames;
    for (size_t i = 0; i < stack->depth; i++) {
        struct module module;
        items[i].module = module_find(stack->addresses[i], &module) ? module.path : "";
    }
    const struct frame *owner = frames_owner(&(struct frames){stack->depth, items});
    const size_t first = (size_t)(owner - items);
    const bool shows_only_runtime = stack->depth == 1 && frame_is_runtime(owner);
    free(items);
    if (shows_only_runtime)
        return &no_frames;
    return name_frames(stack->addresses + first, min_u64(stack->depth - first, MAKER_FRAMES), 1);
}

const struct frames *stack_maker(const void *caller, bool is_whole)
{
    const uint64_t hash = hash_number(stacks.unloads, (uintptr_t)caller);
    struct stack *stack = is_whole ? (struct stack *)(uintptr_t)stack_here()
                                   : find(stacks.buckets[hash % BUCKETS], hash);
    if (!stack && !is_whole)
        stack = keep(&caller, 1, hash);
    if (stack && !stack->maker)
        stack->maker = find_maker(stack);
    return stack && stack->maker->count ? stack->maker : NULL;
}
