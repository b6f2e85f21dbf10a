/* Call stacks: cheap to take, kept once for each call site, and named only when they are shown. */
#include "os/os.h"

#include <execinfo.h>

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

COLD static struct stack *keep(void *const *addresses, size_t depth, uint64_t hash)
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

const void *stack_here(void)
{
    if (!modules_can_unwind())
        return NULL;
    void *addresses[MOST_FRAMES];
    const int count = backtrace(addresses, MOST_FRAMES);

    /* A sanitizer's interceptor comes before our frames. */
    int first = 0;
    while (first < count && !module_is_ours(addresses[first]))
        first++;
    size_t depth = 0;
    /* Once a module has been unloaded, the same addresses may be those of another. */
    uint64_t hash = modules_unloaded();
    stacks.unloads = hash;
    for (int i = first; i < count; i++) {
        if (!module_is_ours(addresses[i])) {
            hash = hash_number(hash, (uintptr_t)addresses[i]);
            addresses[depth++] = addresses[i];
        }
    }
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
    char bytes[PATH_MAX];
    struct text path = text_over(bytes, sizeof bytes);
    process_put_path(&path, module.path[0] ? module.path : process_executable);
    frame.module = copy(path.data, path.length);
    frame.build_id = copy(module.build_id.hex, sizeof module.build_id.hex);
    frame.offset -= module.bias;
    Dl_info info;
    if (with_function && dladdr((const char *)address - 1, &info) && info.dli_sname)
        frame.function = copy_function_name(info.dli_sname);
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
    struct frame items[MOST_FRAMES];
    for (size_t i = 0; i < stack->depth; i++) {
        struct module module;
        items[i].module = module_find(stack->addresses[i], &module) ? module.path : "";
    }
    const struct frame *owner = frames_owner(&(struct frames){stack->depth, items});
    const size_t first = owner ? (size_t)(owner - items) : 0;
    const struct frames *maker =
        !owner || (stack->depth == 1 && frame_is_runtime(owner))
            ? &no_frames
            : name_frames(stack->addresses + first, min_u64(stack->depth - first, MAKER_FRAMES), 1);
    return maker;
}

const struct frames *stack_maker(const void *caller, bool is_whole)
{
    void *address = (void *)(uintptr_t)caller;
    const uint64_t hash = hash_number(stacks.unloads, (uintptr_t)caller);
    struct stack *stack = is_whole ? (struct stack *)(uintptr_t)stack_here()
                                   : find(stacks.buckets[hash % BUCKETS], hash);
    if (!stack && !is_whole)
        stack = keep(&address, 1, hash);
    if (stack && !stack->maker)
        stack->maker = find_maker(stack);
    return stack && stack->maker->count ? stack->maker : NULL;
}
