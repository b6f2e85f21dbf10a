/* Finds the bounds without pthread_getattr_np, which takes a lock and calls malloc. */
#include "os/own_stack.h"
#include "common/base/macros.h"
#include "os/guest.h"
#include "os/readable.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    DESCRIPTOR_WORDS = 224,   /* glibc's descriptor of a thread is longer on both architectures */
    DESCRIPTOR_ROOM = 16384,  /* it starts within so many bytes of its block's end */
    SMALLEST_STACK = 16384,   /* that glibc allows */
    LONGEST_GROWTH = 4 << 20, /* of the main stack, that is proven in one go */
};

extern void *main_stack_top __asm__("__libc_stack_end");

/* glibc puts a thread's descriptor at the top of its stack, and notes that block's address and size
 * in it, side by side. The offset is private, so the pair is known by what it says. */
UNCHECKED COLD static struct readable find_thread_stack(void)
{
    const uintptr_t self = (uintptr_t)pthread_self();
    const uintptr_t *words = (const uintptr_t *)self;
    for (size_t i = 0; i + 1 < DESCRIPTOR_WORDS; i++) {
        const uintptr_t start = words[i];
        const uintptr_t size = words[i + 1];
        if (size >= SMALLEST_STACK && size < start && start < self &&
            start + size - self <= DESCRIPTOR_ROOM)
            return (struct readable){start, self};
    }
    return (struct readable){self, self};
}

/* The main stack grows and never shrinks, and the kernel keeps a gap below it. So it reaches as far
 * down as pages can be read without a break. */
static uintptr_t main_stack_end(uintptr_t stack_pointer)
{
    static _Atomic uintptr_t lowest;
    const uintptr_t end = page_of((uintptr_t)main_stack_top) + SMALLEST_PAGE;
    uintptr_t start = lowest;
    start = start ? start : end;
    if (stack_pointer >= start)
        return stack_pointer < end ? end : 0;
    if (start - stack_pointer > LONGEST_GROWTH ||
        !readable_prove(&(struct readable){0}, stack_pointer, start - stack_pointer))
        return 0;
    lowest = page_of(stack_pointer);
    return end;
}

uintptr_t own_stack_end(uintptr_t stack_pointer)
{
    static THREAD_LOCAL struct readable stack;
    if (!stack.end)
        stack = find_thread_stack();
    return readable_holds(&stack, stack_pointer, 1) ? stack.end : main_stack_end(stack_pointer);
}
