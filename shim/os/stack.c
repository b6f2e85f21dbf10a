/* Keeps and names stacks. */
#include "os/stack.h"
#include "os/frame_cache.h"
#include "os/lasting.h"
#include "os/python_stack.h"
#include "os/stack_walk.h"

enum {
    MOST_FRAMES = 44,
    CALL_PATH_FRAMES = 16,
    PYTHON_FRAMES = 8,
    SHORT_FRAMES = 4,
    MOST_WHOLE = 4096,              /* stacks in one budget, */
    MOST_SHORTENED = MOST_WHOLE / 4 /* and then so many more of each shorter length */
};

/* Stacks are counted for each purpose, so that none can use up another's room. */
enum purpose {
    FOR_SHOWING,    /* by stack_here */
    FOR_CALL_PATHS, /* call paths: from the owner's frame on */
    FOR_WHOLES,     /* shortcuts from a whole stack to its call path */
    FOR_CALLERS,    /* and from one return address */
    FOR_PYTHON,     /* either of the first two, with Python's frames */
    PURPOSE_COUNT
};

struct named_stack {
    struct lasting lasting;
    struct frames frames;
    struct frame items[];
};

/* Leads from a hash to frames that were costly to find. */
struct shortcut {
    struct lasting lasting;
    const struct frames *frames;
};

static atomic_uint kept_count[PURPOSE_COUNT];
static _Atomic uint64_t shortened;

static const struct frames no_frames;

/* NULL once `limit` have been kept for this purpose. */
static void *allocate_within(enum purpose purpose, unsigned limit, size_t size)
{
    if (kept_count[purpose] >= limit)
        return NULL;
    kept_count[purpose]++;
    return lasting_allocate(size);
}

/* Its frames are yet to be filled in, and it is yet to be added. */
static struct named_stack *make_stack(uint64_t hash, size_t depth, enum purpose purpose,
                                      unsigned limit)
{
    struct named_stack *stack =
        allocate_within(purpose, limit, sizeof *stack + depth * sizeof *stack->items);
    if (stack) {
        stack->lasting.hash = hash;
        stack->frames = (struct frames){depth, stack->items};
    }
    return stack;
}

/* A module may be unloaded before its name is shown, so a stack is named at once. */
static const struct frames *keep(const void *const *addresses, size_t depth, enum purpose purpose,
                                 unsigned limit)
{
    uint64_t hash = depth;
    struct known_frame frame = {0};
    for (size_t i = 0; i < depth; i++) {
        frame = frame_cache_find(addresses[i], frame.module);
        hash = hash_number(hash, frame.place);
    }
    struct named_stack *stack = lasting_find(hash);
    if (stack)
        return &stack->frames;
    if (!(stack = make_stack(hash, depth, purpose, limit)))
        return NULL;
    for (size_t i = 0; i < depth; i++)
        stack->items[i] = frame_cache_name(addresses[i]);
    stack = lasting_add(&stack->lasting);
    return &stack->frames;
}

/* Past its budget a stack loses its outer frames, and so joins others. `first` is the index of the
 * last frame that it cannot do without. */
static const struct frames *keep_shortened(const void *const *addresses, size_t depth, size_t first,
                                           enum purpose purpose)
{
    shortened++;
    const struct frames *frames =
        keep(addresses, min_u64(depth, first + SHORT_FRAMES), purpose, MOST_WHOLE + MOST_SHORTENED);
    return frames ? frames : keep(addresses, first + 1, purpose, MOST_WHOLE + 2 * MOST_SHORTENED);
}

static const struct frames *keep_joined(const struct frames *native,
                                        const struct python_frame *python, size_t count,
                                        unsigned limit)
{
    uint64_t hash = hash_number(FOR_PYTHON, (uintptr_t)native);
    for (size_t i = 0; i < count; i++)
        hash = hash_number(hash_number(hash_number(hash, (uintptr_t)python[i].function),
                                       (uintptr_t)python[i].file),
                           python[i].line);
    struct named_stack *stack = lasting_find(hash);
    if (stack)
        return &stack->frames;
    if (!(stack = make_stack(hash, native->count + count, FOR_PYTHON, limit)))
        return NULL;
    memcpy(stack->items, native->items, native->count * sizeof *native->items);
    for (size_t i = 0; i < count; i++)
        stack->items[native->count + i] = (struct frame){
            SCRIPT_MODULE, "", 0, python[i].function, python[i].file, python[i].line};
    stack = lasting_add(&stack->lasting);
    return &stack->frames;
}

/* Past the budget only the user's own line stays, and at last nothing of Python. */
NOINLINE static const struct frames *with_python(const struct frames *native)
{
    struct python_frame python[PYTHON_FRAMES];
    const size_t count = native ? python_stack(python, COUNT_OF(python)) : 0;
    const struct frames *frames = count ? keep_joined(native, python, count, MOST_WHOLE) : native;
    if (frames || !native)
        return frames;
    shortened++;
    size_t own = 0;
    while (own < count && frame_is_installed(&(struct frame){.file = python[own].file}))
        own++;
    frames = keep_joined(native, &python[own % count], 1, MOST_WHOLE + 2 * MOST_SHORTENED);
    return frames ? frames : native;
}

uint64_t stack_count_shortened(void)
{
    return shortened;
}

size_t stack_callers(const void **callers, size_t most)
{
    return stack_walk(callers, most).depth;
}

static const char *module_at(const void *addresses, size_t index)
{
    return frame_cache_module(((const void *const *)addresses)[index]);
}

static size_t call_path_start(const void *const *addresses, size_t depth)
{
    return frames_call_path_start(&(struct frame_modules){addresses, depth, module_at});
}

NOINLINE static const struct frames *native_here(void)
{
    const void *addresses[MOST_FRAMES];
    const size_t depth = stack_callers(addresses, MOST_FRAMES);
    if (!depth)
        return NULL;
    const struct frames *frames = keep(addresses, depth, FOR_SHOWING, MOST_WHOLE);
    return frames
               ? frames
               : keep_shortened(addresses, depth, call_path_start(addresses, depth), FOR_SHOWING);
}

const void *stack_here(void)
{
    return with_python(native_here());
}

bool stack_has_outer_call(void)
{
    const void *addresses[MOST_FRAMES];
    return stack_walk(addresses, MOST_FRAMES).entries > 1;
}

const struct frames *stack_frames(const void *id)
{
    return id ? id : &no_frames;
}

static const struct frames *add_shortcut(uint64_t hash, enum purpose purpose,
                                         const struct frames *frames)
{
    struct shortcut *shortcut = allocate_within(purpose, MOST_WHOLE, sizeof *shortcut);
    if (shortcut) {
        *shortcut = (struct shortcut){{.hash = hash}, frames};
        lasting_add(&shortcut->lasting);
    }
    return frames;
}

COLD static const struct frames *call_path_in(const void *const *addresses, size_t depth)
{
    if (!depth)
        return NULL;
    const size_t first = call_path_start(addresses, depth);
    const size_t count = min_u64(depth - first, CALL_PATH_FRAMES);
    const struct frames *frames = keep(addresses + first, count, FOR_CALL_PATHS, MOST_WHOLE);
    return frames ? frames : keep_shortened(addresses + first, count, 0, FOR_CALL_PATHS);
}

NOINLINE static const struct frames *call_path_by_stack(void)
{
    const void *addresses[MOST_FRAMES];
    const struct walk walk = stack_walk(addresses, MOST_FRAMES);
    const uint64_t hash = hash_number(walk.hash, FOR_WHOLES);
    const struct shortcut *shortcut = lasting_find(hash);
    return shortcut ? shortcut->frames
                    : add_shortcut(hash, FOR_WHOLES, call_path_in(addresses, walk.depth));
}

COLD static const struct frames *name_caller(const void *caller, uint64_t hash)
{
    if (kept_count[FOR_CALLERS] >= MOST_WHOLE)
        return NULL;
    const struct frame frame = {.module = frame_cache_module(caller)};
    const bool starts_path = !frame_is_runtime(&frame) && !frame_is_openmp(&frame);
    return add_shortcut(hash, FOR_CALLERS,
                        starts_path ? keep(&caller, 1, FOR_CALLERS, MOST_WHOLE) : NULL);
}

/* Every small allocation comes here, so the caller's module is taken to be the same until a walk
 * has found some library gone. */
static const struct frames *call_path_by_caller(const void *caller)
{
    const uint64_t hash =
        hash_number(hash_number(FOR_CALLERS, frame_cache_unloads()), (uintptr_t)caller);
    const struct shortcut *shortcut = lasting_find(hash);
    return shortcut ? shortcut->frames : name_caller(caller, hash);
}

const struct frames *stack_call_path(const void *caller, bool is_whole)
{
    return is_whole ? with_python(call_path_by_stack()) : call_path_by_caller(caller);
}
