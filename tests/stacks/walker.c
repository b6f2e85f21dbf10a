/* walker CASE [SEED]: tries the stack walker in one of the places where a walk can go wrong. */
#include "walker.h"

#include <ucontext.h>

static uint64_t random_state;
static _Thread_local ucontext_t outside;

uint64_t next_random(void)
{
    return hash_number(hash_number(0, ++random_state), 0);
}

void run_fiber(void (*function)(void), char *stack, size_t size)
{
    ucontext_t fiber;
    CHECK(getcontext(&fiber) == 0);
    fiber.uc_stack.ss_sp = stack;
    fiber.uc_stack.ss_size = size;
    fiber.uc_link = NULL;
    makecontext(&fiber, function, 0);
    CHECK(swapcontext(&outside, &fiber) == 0);
}

void leave_fiber(void)
{
    setcontext(&outside);
    abort();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"shapes", case_shapes},
                 {"signals", case_signals},
                 {"generated", case_generated},
                 {"garbage", case_garbage},
                 {"damaged-tables", case_damaged_tables},
                 {"reload", case_reload},
                 {"unloading", case_unloading},
                 {"locked", case_locked},
                 {"filtered", case_filtered}};
    random_state = argc > 2 ? strtoull(argv[2], NULL, 10) << 32 : 0;
    for (size_t i = 0; argc > 1 && i < COUNT_OF(cases); i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            return puts("well") < 0;
        }
    }
    return 2;
}
