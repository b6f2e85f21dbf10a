/* Follows each frame's rule to the next frame. */
#include "os/stack_walk.h"
#include "os/frame_cache.h"
#include "os/own_stack.h"
#include "os/readable.h"

enum {
    MOST_OWN_FRAMES = 32,
    LARGEST_FRAME = 64 << 20 /* on a stack whose end is not known */
};

struct registers {
    uintptr_t address, stack_pointer, frame_pointer;
};

/* On the thread's own stack, all up to its end can be read and nothing beyond is tried. A fiber's
 * stack can be freed and another mapped in its place, so its pages are proven in every walk. */
struct reach {
    struct readable proof;
    bool is_own_stack;
};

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

COLD static bool reach_further(struct reach *reach, uintptr_t stack_pointer, uintptr_t address)
{
    return !reach->is_own_stack && address - stack_pointer < LARGEST_FRAME &&
           readable_prove(&reach->proof, address, sizeof address);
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
    if (rule.base == BASE_NONE || top <= bottom)
        return (struct registers){0};

    const uintptr_t offset = (uintptr_t)rule.frame_pointer_offset;
    if (rule.frame_pointer == SAVED_FROM_TOP)
        frame.frame_pointer = read_word(reach, bottom, top + offset);
    else if (rule.frame_pointer == SAVED_FROM_FRAME_POINTER)
        frame.frame_pointer = read_word(reach, bottom, frame.frame_pointer + offset);
    else if (rule.frame_pointer == SAVED_UNKNOWN)
        frame.frame_pointer = 0;
    const uintptr_t address = read_word(reach, bottom, top + (uintptr_t)rule.return_offset);
    return (struct registers){strip_signature(address), top, frame.frame_pointer};
}

HOT __attribute__((noinline)) struct walk stack_walk(const void **callers, size_t most)
{
    struct registers registers;
    READ_REGISTERS(registers);
    const uintptr_t bottom = registers.stack_pointer;
    const uintptr_t end = own_stack_end(bottom);
    struct reach reach = {{bottom, end ? end : page_of(bottom) + SMALLEST_PAGE}, end != 0};

    struct walk walk = {0};
    const struct known_module *module = NULL;
    bool was_ours = false;
    for (size_t own_frames = 0; registers.address && walk.depth < most;) {
        const void *address = (const void *)registers.address;
        const struct known_frame frame = frame_cache_find(address, module);
        const bool is_ours = module_is_ours(address);
        /* An address in no module may be garbage, unless it is that of our own caller. */
        if (is_ours ? ++own_frames > MOST_OWN_FRAMES : !frame.module && !was_ours)
            break;
        if (!is_ours) {
            callers[walk.depth++] = address;
            walk.hash = hash_number(walk.hash, frame.place);
        }
        walk.entries += is_ours && !was_ours;
        was_ours = is_ours;
        module = frame.module;
        registers = step(registers, frame.rule, &reach);
    }
    return walk;
}
