/* The kinds of frame that compilers, the kernel and JITs make. */
#include "walker.h"

#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SHAPES = 5,
    STACK_SIZE = 1 << 20
};

static void descend(unsigned levels);

FRAME static void with_alloca(unsigned levels)
{
    volatile char *room = alloca(levels + 1);
    room[0] = 0;
    descend(levels);
    AFTER_CALL();
}

/* For this pair gcc on x86 keeps the frame's top behind a pointer. */
FRAME static void with_realignment(unsigned levels)
{
    _Alignas(256) volatile char aligned[8];
    volatile char *room = alloca(levels + 1);
    __asm__ volatile("" : : "r"(aligned), "r"(room));
    descend(levels);
    AFTER_CALL();
}

FRAME static void with_large_frame(unsigned levels)
{
    volatile char room[40000];
    __asm__ volatile("" : : "r"(room));
    descend(levels);
    AFTER_CALL();
}

static int compare_by_descending(const void *a, const void *b)
{
    descend(*(const unsigned *)a);
    return *(const unsigned *)a != *(const unsigned *)b;
}

FRAME static void descend(unsigned levels)
{
    unsigned pair[] = {levels - 1, levels - 1};
    const uint64_t shape = next_random() % SHAPES;
    if (!levels)
        CHECK(walk_equals_glibc());
    else if (shape == 0)
        with_alloca(levels - 1);
    else if (shape == 1)
        with_realignment(levels - 1);
    else if (shape == 2)
        with_large_frame(levels - 1);
    else if (shape == 3)
        qsort(pair, COUNT_OF(pair), sizeof *pair, compare_by_descending);
    else
        descend(levels - 1);
    AFTER_CALL();
}

static void *try_shapes(void *forks)
{
    for (unsigned i = 0; i < 100; i++)
        descend(i % 12);
    if (!forks)
        return NULL;
    const pid_t child = fork();
    if (child == 0)
        _exit(try_shapes(NULL) != NULL);
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    return NULL;
}

static char *map_stack(void)
{
    char *stack =
        mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(stack != MAP_FAILED);
    return stack;
}

/* Its call is the last instruction of its function, so the return address lies beyond. */
FRAME static _Noreturn void end_with_a_call(void)
{
    CHECK(walk_equals_glibc());
    exit(puts("well") < 0);
}

void case_shapes(void)
{
    try_shapes(&(int){0});
    for (int has_own_memory = 0; has_own_memory < 2; has_own_memory++) {
        pthread_t thread;
        pthread_attr_t attributes;
        CHECK(pthread_attr_init(&attributes) == 0);
        CHECK(!has_own_memory || pthread_attr_setstack(&attributes, map_stack(), STACK_SIZE) == 0);
        CHECK(pthread_create(&thread, &attributes, try_shapes, &(int){0}) == 0);
        CHECK(pthread_join(thread, NULL) == 0);
    }
    end_with_a_call();
}

static volatile size_t depth_seen;

FRAME static void measure_depth(void)
{
    const void *callers[WALK_MOST];
    depth_seen = walk_callers(callers, WALK_MOST);
    AFTER_CALL();
}

static void on_signal(int number)
{
    (void)number;
    measure_depth();
    CHECK(depth_seen >= 2 && walk_call_path());
}

static volatile sig_atomic_t interruptions;

static void on_interruption(int number)
{
    on_signal(number);
    interruptions++;
}

/* A handler has its own frames, on either stack, even if it has interrupted a walk. */
void case_signals(void)
{
    CHECK(sigaltstack(&(stack_t){.ss_sp = map_stack(), .ss_size = STACK_SIZE}, NULL) == 0);
    for (int flags = 0; flags <= SA_ONSTACK; flags += SA_ONSTACK) {
        const struct sigaction action = {.sa_handler = on_signal, .sa_flags = flags};
        depth_seen = 0;
        CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0 && depth_seen);
    }
    CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_interruption}, NULL) == 0);
    ualarm(500, 500);
    while (interruptions < 200)
        CHECK(walk_call_path());
    ualarm(0, 0);
}

/* The walk ends at code that is in no module. */
void case_generated(void)
{
#if defined(__aarch64__)
    /* stp x29, x30, [sp, -16]!; blr x0; ldp x29, x30, [sp], 16; ret */
    static const uint32_t calls_argument[] = {0xa9bf7bfd, 0xd63f0000, 0xa8c17bfd, 0xd65f03c0};
#else
    /* push %rax; call *%rdi; pop %rax; ret */
    static const uint8_t calls_argument[] = {0x50, 0xff, 0xd7, 0x58, 0xc3};
#endif
    char *code = memcpy(map_stack(), calls_argument, sizeof calls_argument);
    CHECK(mprotect(code, STACK_SIZE, PROT_READ | PROT_EXEC) == 0);
    __builtin___clear_cache(code, code + sizeof calls_argument);
    AS_FUNCTION(void (*)(void (*)(void)), code)(measure_depth);
    CHECK(depth_seen == 1);
}
