/* Follows each frame's rule to the next frame. */
#include "os/stack_walk.h"
#include "os/frame_cache.h"
#include "os/own_stack.h"
#include "os/readable.h"

enum {
    MOST_OWN_FRAMES = 32,
    CROSSINGS_KEPT = 2048,
    LARGEST_FRAME = 64 << 20 /* on a stack whose end is not known */
};

struct registers {
    uintptr_t address, stack_pointer, frame_pointer;
};

struct reach {
    struct readable proof;
    uintptr_t own_stack_end; /* 0 on a fiber's stack, or a signal's */
    uint64_t path;           /* a hash of the frames so far */
    size_t new_count;
    uint64_t new_crossings[8];
};

/* A crossing is a hash of some frames and of the word on another page that they lead to. These are
 * of walks that went on to the start of their thread, or to their full depth, so they are no
 * garbage.
 */
static _Atomic uint64_t sound_crossings[CROSSINGS_KEPT];

#if defined(__aarch64__)

/* Claiming x30 makes the function save its return address first. */
#define READ_REGISTERS(to)                                                                         \
    __asm__ volatile("mov %0, x29\n\tmov %1, sp\n\tadr %2, 1f\n1:"                                 \
                     : "=r"((to).frame_pointer), "=r"((to).stack_pointer), "=r"((to).address)      \
                     :                                                                             \
                     : "x30")

/* xpaclri, which does nothing on a processor without pointer authentication. */
static inline uintptr_t strip_signature(uintptr_t address)
{
    register uintptr_t link __asm__("x30") = address;
    __asm__("hint 7" : "+r"(link));
    return link;
}

#else

#define READ_REGISTERS(to)                                                                         \
    __asm__ volatile("mov %%rbp, %0\n\tmov %%rsp, %1\n\tlea 0(%%rip), %2"                          \
                     : "=r"((to).frame_pointer), "=r"((to).stack_pointer), "=r"((to).address))

static inline uintptr_t strip_signature(uintptr_t address)
{
    return address;
}

#endif

/* A fiber's stack can be freed and another mapped in its place, so its pages are proven in every
 * walk. The thread's own stays, but a host may carve fibers with guard pages out of it. So there a
 * proof is spared only for a sound crossing. */
NOINLINE static bool reach_further(struct reach *reach, uintptr_t stack_pointer, uintptr_t address)
{
    const uintptr_t end = reach->own_stack_end;
    if (address - stack_pointer >= (end ? subtract_to_zero(end, stack_pointer) : LARGEST_FRAME))
        return false;
    const uint64_t crossing = hash_number(hash_number(reach->path, stack_pointer), address);
    if (end && sound_crossings[crossing % CROSSINGS_KEPT] == crossing) {
        reach->proof = (struct readable){page_of(address), page_of(address) + SMALLEST_PAGE};
        return true;
    }
    if (!readable_prove(&reach->proof, address, sizeof address))
        return false;
    if (end && reach->new_count < COUNT_OF(reach->new_crossings))
        reach->new_crossings[reach->new_count++] = crossing;
    return true;
}

COLD static void keep_crossings(const struct reach *reach)
{
    for (size_t i = 0; i < reach->new_count; i++)
        sound_crossings[reach->new_crossings[i] % CROSSINGS_KEPT] = reach->new_crossings[i];
}

/* The word at `address`, or 0 if it cannot be part of this frame. */
UNCHECKED static inline uintptr_t read_word(struct reach *reach, uintptr_t stack_pointer,
                                            uintptr_t address)
{
    const bool is_proven = address - reach->proof.start < reach->proof.end - reach->proof.start;
    if (address % sizeof address || (!is_proven && !reach_further(reach, stack_pointer, address)))
        return 0;
    return *(const uintptr_t *)address;
}

/* The caller's registers. Their address is 0 if there is no caller. */
static inline struct registers step(struct registers frame, struct unwind_rule rule,
                                    struct reach *reach)
{
    const uintptr_t bottom = frame.stack_pointer;
    uintptr_t top = (rule.base == BASE_STACK_POINTER ? bottom : frame.frame_pointer) +
                    (uintptr_t)rule.top_offset;
    if (rule.base == BASE_BEHIND_FRAME_POINTER)
        top = read_word(reach, bottom, top);
    if (rule.base == BASE_NONE || rule.base == BASE_OUTERMOST || top <= bottom)
        return (struct registers){0};

    const uintptr_t offset = (uintptr_t)rule.frame_pointer_offset;
    if (rule.frame_pointer == SAVED_FROM_TOP)
        frame.frame_pointer = read_word(reach, bottom, top + offset);
    else if (rule.frame_pointer == SAVED_FROM_FRAME_POINTER)
        frame.frame_pointer = read_word(reach, bottom, frame.frame_pointer + offset);
    else if (rule.frame_pointer != SAVED_IN_PLACE)
        frame.frame_pointer = 0;
    const uintptr_t address = read_word(reach, bottom, top + (uintptr_t)rule.return_offset);
    return (struct registers){strip_signature(address), top, frame.frame_pointer};
}

HOT NOINLINE struct walk stack_walk(const void **callers, size_t most)
{
    struct registers registers;
    READ_REGISTERS(registers);
    const uintptr_t bottom = registers.stack_pointer;
    struct reach reach = {.proof = {bottom, page_of(bottom) + SMALLEST_PAGE},
                          .own_stack_end = own_stack_end(bottom)};

    struct walk walk = {0};
    const struct known_module *module = NULL;
    bool was_ours = false;
    for (size_t own_frames = 0; registers.address;) {
        const void *address = (const void *)registers.address;
        const struct known_frame frame = frame_cache_find(address, module);
        const bool is_ours = module_is_ours(address);
        /* An address in no module may be garbage, unless it is that of our own caller. */
        if (is_ours ? ++own_frames > MOST_OWN_FRAMES : !frame.module && !was_ours)
            break;
        if (!is_ours) {
            callers[walk.depth++] = address;
            reach.path = walk.hash = hash_number(walk.hash, frame.place);
        }
        walk.entries += is_ours && !was_ours;
        was_ours = is_ours;
        module = frame.module;
        if (reach.new_count && (frame.rule.base == BASE_OUTERMOST || walk.depth == most))
            keep_crossings(&reach);
        if (walk.depth == most)
            break;
        registers = step(registers, frame.rule, &reach);
    }
    return walk;
}
