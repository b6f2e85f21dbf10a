/* What the cases of the program `walker` share. Each returns if all is well. */
#pragma once

#include "walk.h"

#include <stdio.h>

#define CHECK(condition)                                                                           \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : ((void)fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))

/* Keeps a function's frame, and its calls, as they are written. */
#define FRAME __attribute__((noinline))
#define AFTER_CALL() __asm__ volatile("" ::: "memory")

/* Seeded by the program's second argument. */
uint64_t next_random(void);

/* Runs `function` on that stack, until it calls leave_fiber. */
void run_fiber(void (*function)(void), char *stack, size_t size);
_Noreturn void leave_fiber(void);

void case_shapes(void), case_signals(void), case_generated(void);
void case_garbage(void), case_damaged_tables(void);
void case_reload(void), case_unloading(void), case_locked(void), case_filtered(void);
