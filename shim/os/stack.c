/* Takes, keeps and names stacks. */
#include "os/stack.h"
#include "os/frame_cache.h"
#include "os/guest.h"
#include "os/kept.h"
#include "os/modules.h"

#include <execinfo.h>

enum {
    MOST_FRAMES = 48, /* ours included */
    MAKER_FRAMES = 16,
    SHORT_FRAMES = 4,
    MOST_WHOLE = 4096,              /* stacks in one budget, */
    MOST_SHORTENED = MOST_WHOLE / 4 /* and then so many more of each shorter length */
};

struct stack {
    struct kept kept;
    _Atomic(const struct frames *) named, maker;
    size_t depth;
    const void *addresses[];
};

/* How many stacks have been kept for each purpose, so that none can use up another's room. */
static struct {
    atomic_uint shown;   /* by stack_here */
    atomic_uint makers;  /* from the maker's frame on */
    atomic_uint known;   /* whole ones, only to find their makers quickly */
    atomic_uint callers; /* of one frame, likewise */
} budgets;

static _Atomic uint64_t shortened;

static const struct frames no_frames;

/* Once a module has been unloaded, the same addresses may be those of another. */
static uint64_t hash_of(const void *const *addresses, size_t depth)
{
    /* Mixed, or it could cancel a change of address. */
    uint64_t hash = hash_number(0, frame_cache_epoch());
    for (size_t i = 0; i < depth; i++)
        hash = hash_number(hash, (uintptr_t)addresses[i]);
    return hash;
}

COLD static struct stack *add(const void *const *addresses, size_t depth, uint64_t hash)
{
    KEEP_ERRNO;
    struct stack *stack = malloc(sizeof *stack + depth * sizeof *addresses);
    if (!stack)
        return NULL;
    *stack = (struct stack){.kept.hash = hash, .depth = depth};
    memcpy(stack->addresses, addresses, depth * sizeof *addresses);
    return kept_add(&stack->kept);
}

/* The same for one call path however often its modules, or others, have been unloaded. */
static uint64_t lasting_hash_of(const void *const *addresses, size_t depth)
{
    uint64_t hash = depth;
    for (size_t i = 0; i < depth; i++)
        hash = hash_number(hash, frame_cache_place(addresses[i]));
    return hash;
}

/* NULL if the stack is new, and the budget has reached `limit`. A maker is named at once, so its
 * addresses need not stay true. */
static struct stack *keep(const void *const *addresses, size_t depth, atomic_uint *budget,
                          unsigned limit)
{
    const uint64_t hash =
        budget == &budgets.makers ? lasting_hash_of(addresses, depth) : hash_of(addresses, depth);
    struct stack *stack = kept_find(hash);
    if (stack || *budget >= limit)
        return stack;
    ++*budget;
    return add(addresses, depth, hash);
}

/* Past its budget a stack loses its outer frames, and so joins others. `maker` is the index of the
 * last frame that it cannot do without. */
static struct stack *keep_shortened(const void *const *addresses, size_t depth, size_t maker,
                                    atomic_uint *budget)
{
    shortened++;
    struct stack *stack =
        keep(addresses, min_u64(depth, maker + SHORT_FRAMES), budget, MOST_WHOLE + MOST_SHORTENED);
    return stack ? stack : keep(addresses, maker + 1, budget, MOST_WHOLE + 2 * MOST_SHORTENED);
}

uint64_t stack_count_shortened(void)
{
    return shortened;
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

/* The index of the maker's frame. */
static size_t find_maker(const void *const *addresses, size_t depth)
{
    struct frames frames = {depth, calloc(depth, sizeof *frames.items)};
    if (!frames.items)
        return 0;
    for (size_t i = 0; i < depth; i++)
        frames.items[i].module = frame_cache_module(addresses[i]);
    const size_t first = depth - frames_from_maker(&frames).count;
    free(frames.items);
    return first;
}

const void *stack_here(void)
{
    const void *addresses[MOST_FRAMES];
    const size_t depth = stack_callers(addresses, MOST_FRAMES);
    if (!depth)
        return NULL;
    frame_cache_check(addresses, depth);
    const struct stack *stack = keep(addresses, depth, &budgets.shown, MOST_WHOLE);
    return stack ? stack
                 : keep_shortened(addresses, depth, find_maker(addresses, depth), &budgets.shown);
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

static const struct frames *name_frames(struct stack *stack)
{
    struct frames *named = malloc(sizeof *named + stack->depth * sizeof *named->items);
    if (!named)
        return &no_frames;
    *named = (struct frames){stack->depth, (struct frame *)(named + 1)};
    for (size_t i = 0; i < stack->depth; i++)
        named->items[i] = frame_cache_name(stack->addresses[i]);
    const struct frames *earlier = NULL;
    if (atomic_compare_exchange_strong(&stack->named, &earlier, named))
        return named;
    free(named);
    return earlier;
}

const struct frames *stack_frames(const void *id)
{
    struct stack *stack = (struct stack *)(uintptr_t)id;
    if (!stack)
        return &no_frames;
    return stack->named ? stack->named : name_frames(stack);
}

COLD static const struct frames *maker_in(const void *const *addresses, size_t depth)
{
    const size_t first = find_maker(addresses, depth);
    const size_t count = min_u64(depth - first, MAKER_FRAMES);
    const struct stack *stack = keep(addresses + first, count, &budgets.makers, MOST_WHOLE);
    return stack_frames(stack ? stack
                              : keep_shortened(addresses + first, count, 0, &budgets.makers));
}

__attribute__((noinline)) static const struct frames *maker_by_stack(void)
{
    const void *addresses[MOST_FRAMES];
    const size_t depth = stack_callers(addresses, MOST_FRAMES);
    if (!depth)
        return &no_frames;
    frame_cache_check(addresses, depth);
    struct stack *whole = keep(addresses, depth, &budgets.known, MOST_WHOLE);
    if (whole && !whole->maker)
        whole->maker = maker_in(addresses, depth);
    return whole ? whole->maker : maker_in(addresses, depth);
}

COLD static const struct frames *name_caller(struct stack *caller)
{
    KEEP_ERRNO;
    const struct frame frame = {.module = frame_cache_module(caller->addresses[0])};
    return frame_is_runtime(&frame) || frame_is_openmp(&frame) ? &no_frames : stack_frames(caller);
}

static const struct frames *maker_by_caller(const void *caller)
{
    struct stack *stack = keep(&caller, 1, &budgets.callers, MOST_WHOLE);
    if (stack && !stack->maker)
        stack->maker = name_caller(stack);
    return stack ? stack->maker : &no_frames;
}

const struct frames *stack_maker(const void *caller, bool is_whole)
{
    const struct frames *maker = is_whole ? maker_by_stack() : maker_by_caller(caller);
    return maker->count ? maker : NULL;
}
