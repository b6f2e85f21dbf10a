/* Stacks and tables that are not what they seem. */
#include "walker.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>

enum {
    PAGE = 4096,
    FIBER_SIZE = 16 * PAGE,
    MOST_ABOVE = 4 * PAGE,
    REGION_SIZE = FIBER_SIZE + MOST_ABOVE + PAGE,
    THREAD_STACK_SIZE = 2 << 20,
    ROUNDS = 3000
};

static char *region;
static size_t mapped_size;
static uintptr_t code[64]; /* addresses that have a rule */
static unsigned walks_into_garbage;

static void find_code(void)
{
    const uintptr_t starts[] = {(uintptr_t)qsort, (uintptr_t)printf, (uintptr_t)case_shapes - PAGE};
    for (size_t i = 0; i < COUNT_OF(code); i++)
        while (!walk_has_rule((const void *)code[i]))
            code[i] = starts[next_random() % COUNT_OF(starts)] + next_random() % PAGE / 4 * 4;
}

static uintptr_t next_garbage(void)
{
    const uint64_t kind = next_random() % 16;
    const uint64_t number = next_random();
    if (kind < 11)
        return code[number % COUNT_OF(code)];
    if (kind < 14) /* a likely frame pointer, which may lie past what is mapped */
        return (uintptr_t)region + FIBER_SIZE + number % (MOST_ABOVE + PAGE) / 8 * 8;
    return kind == 14 ? number : number >> 17;
}

/* Overwrites its own return address, and all above it. */
FRAME __attribute__((no_sanitize("address"))) static void walk_below_garbage(void)
{
    for (uintptr_t *word = __builtin_frame_address(0); (char *)word < region + mapped_size; word++)
        *(volatile uintptr_t *)word = next_garbage();
    static const void *callers[WALK_MOST];
    const size_t depth = walk_callers(callers, WALK_MOST);
    CHECK(depth >= 1 && walk_call_path());
    walks_into_garbage += depth > 3;
    leave_fiber();
}

/* Each fiber is mapped where the last one was, with more or less memory above it. */
static void *run_fibers(void *start)
{
    region = start;
    walks_into_garbage = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        mapped_size = FIBER_SIZE + (round ? next_random() % MOST_ABOVE / PAGE * PAGE : MOST_ABOVE);
        CHECK(mprotect(region, REGION_SIZE, PROT_READ | PROT_WRITE) == 0);
        if (round)
            CHECK(mprotect(region + mapped_size, REGION_SIZE - mapped_size, PROT_NONE) == 0);
        run_fiber(walk_below_garbage, region, FIBER_SIZE);
    }
    CHECK(walks_into_garbage > ROUNDS / 200);
    return NULL;
}

/* The fibers and their guard pages are carved out of the thread's own stack. */
static void *run_fibers_inside(void *unused)
{
    char room[REGION_SIZE + PAGE];
    CHECK(walk_equals_glibc());
    run_fibers(room + -(uintptr_t)room % PAGE);
    CHECK(mprotect(region, REGION_SIZE, PROT_READ | PROT_WRITE) == 0);
    return unused;
}

/* The second time, the fibers lie just below their thread's stack, at first with no gap. */
void case_garbage(void)
{
    find_code();
    char *memory = mmap(NULL, REGION_SIZE + THREAD_STACK_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    run_fibers(memory);
    pthread_t thread;
    pthread_attr_t attributes;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstack(&attributes, memory + REGION_SIZE, THREAD_STACK_SIZE) == 0);
    CHECK(pthread_create(&thread, &attributes, run_fibers, memory) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    CHECK(pthread_create(&thread, &attributes, run_fibers_inside, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}

static int find_tables(struct dl_phdr_info *info, size_t size, void *found)
{
    (void)size;
    for (size_t i = 0; strstr(info->dlpi_name, "small_frame") && i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_GNU_EH_FRAME)
            *(uintptr_t *)found = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr;
    return 0;
}

/* Changes a few bytes of a plugin's .eh_frame_hdr and .eh_frame at a time. */
void case_damaged_tables(void)
{
    const char *function = dlsym(dlopen("small_frame.so", RTLD_NOW), "through_plugin");
    uintptr_t start = 0;
    dl_iterate_phdr(find_tables, &start);
    CHECK(function && start);
    unsigned char *tables = (unsigned char *)start;
    unsigned char whole[160];
    memcpy(whole, tables, sizeof whole);
    CHECK(mprotect(tables - start % PAGE, start % PAGE + sizeof whole,
                   PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    unsigned with_rule = 0;
    const unsigned rounds = 10 * ROUNDS;
    for (unsigned round = 0; round < rounds; round++) {
        for (uint64_t count = next_random() % 6 + 1; count--;)
            tables[next_random() % sizeof whole] = (unsigned char)next_random();
        with_rule += walk_has_rule(function + 24);
        memcpy(tables, whole, sizeof whole);
    }
    CHECK(with_rule > 0 && with_rule < rounds);
}
