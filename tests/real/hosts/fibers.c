/* fibers boost|myth LIBRARY, or fibers plain: allocates on the fibers of Boost.Context, of
 * MassiveThreads, or of a plain switch. Their stacks are of many sizes, in memory that has been
 * used before. */
#include "gpu.h"

#include <dlfcn.h>
#include <stdio.h>

enum {
    FIBERS = 64,
    SIZE = 4 << 20
};

static void *held[FIBERS];

static size_t stack_size(size_t index)
{
    return 256 * 1024 + index * 4096;
}

static void *allocate_on_fiber(void *address)
{
    MUST(api.zeMemAllocDevice(gpu.context, &(ze_device_mem_alloc_desc_t){0}, SIZE, 0, gpu.device,
                              address));
    MUST(gpu_cycle(SIZE));
    return NULL;
}

static void *find(void *library, const char *name)
{
    void *function = dlsym(library, name);
    REQUIRE(function);
    return function;
}

struct transfer {
    void *context, *data;
};
typedef struct transfer jump_function(void *context, void *data);
typedef void *make_function(void *top, size_t size, void (*entry)(struct transfer));
static jump_function *jump;

static void enter_boost_fiber(struct transfer from)
{
    allocate_on_fiber(from.data);
    jump(from.context, NULL);
}

static void run_on_boost(void *library)
{
    make_function *make = AS_FUNCTION(make_function *, find(library, "make_fcontext"));
    jump = AS_FUNCTION(jump_function *, find(library, "jump_fcontext"));
    for (size_t i = 0; i < FIBERS; i++) {
        const size_t size = stack_size(i);
        char *stack = malloc(size);
        REQUIRE(stack);
        jump(make((char *)memset(stack, 0xa5, size) + size, size, enter_boost_fiber), &held[i]);
        free(stack);
    }
}

typedef int create_function(void **thread, void *attributes, void *(*entry)(void *), void *data);

static void run_on_massive_threads(void *library)
{
    for (size_t i = 0; i < FIBERS; i++) {
        uint64_t attributes[32] = {0};
        void *thread;
        AS_FUNCTION(int (*)(void *), find(library, "myth_thread_attr_init"))(attributes);
        AS_FUNCTION(int (*)(void *, size_t), find(library, "myth_thread_attr_setstacksize"))
        (attributes, stack_size(i));
        REQUIRE(AS_FUNCTION(create_function *, find(library, "myth_create_ex"))(
                    &thread, attributes, allocate_on_fiber, &held[i]) == 0);
        REQUIRE(AS_FUNCTION(int (*)(void *, void **), find(library, "myth_join"))(thread, NULL) ==
                0);
    }
}

/* The unwinding tables do not know of this switch, so they lead to whatever lies above the stack.
 */
static void run_on_plain_switch(void)
{
    const size_t above = 4096;
    for (size_t i = 0; i < FIBERS; i++) {
        char *stack = malloc(stack_size(i) + above);
        REQUIRE(stack);
        char *top = (char *)memset(stack, 0xa5, stack_size(i) + above) + stack_size(i);
        void *argument = &held[i];
        void *(*entry)(void *) = allocate_on_fiber;
        __asm__ volatile("xchg %0, %%rsp\n\tcall *%2\n\txchg %0, %%rsp"
                         : "+b"(top), "+D"(argument), "+a"(entry)
                         :
                         : "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11", "xmm0", "memory", "cc");
        free(stack);
    }
}

int main(int argc, char **argv)
{
    void *library = argc == 3 ? dlopen(argv[2], RTLD_NOW) : NULL;
    REQUIRE(library || argc == 2);
    gpu_open(0);
    if (!library)
        run_on_plain_switch();
    else
        (strcmp(argv[1], "boost") == 0 ? run_on_boost : run_on_massive_threads)(library);
    for (size_t i = 0; i < FIBERS; i++)
        MUST(api.zeMemFree(gpu.context, held[i]));
    return puts("allocated") < 0;
}
