/* Exports the walker to the tests. */
#include "walk.h"

#include "os/stack.h"
#include "os/unwind_rule.h"

#include <execinfo.h>
#include <stdio.h>

size_t walk_callers(const void **callers, size_t most)
{
    return stack_callers(callers, most);
}

const struct frames *walk_maker(void)
{
    return stack_maker(NULL, true);
}

bool walk_has_rule(const void *address)
{
    struct module module;
    return module_find(address, &module) &&
           unwind_rule_find(&module, (uintptr_t)address).base != BASE_NONE;
}

bool walk_finds_module(const char *prefix)
{
    return module_find_named(prefix, &(struct module){0});
}

static void print_stack(const char *title, const void *const *addresses, size_t depth)
{
    (void)fprintf(stderr, "%s:\n", title);
    backtrace_symbols_fd((void *const *)(uintptr_t)addresses, (int)depth, fileno(stderr));
}

bool walk_equals_glibc(void)
{
    const void *ours[WALK_MOST];
    void *all[2 * WALK_MOST];
    const void *theirs[WALK_MOST];
    const size_t depth = stack_callers(ours, WALK_MOST);
    const int count = backtrace(all, COUNT_OF(all));
    int first = 0;
    while (first < count && !module_is_ours(all[first])) /* a sanitizer's interceptor */
        first++;
    size_t their_depth = 0;
    for (int i = first; i < count && their_depth < WALK_MOST; i++)
        if (!module_is_ours(all[i]))
            theirs[their_depth++] = all[i];
    if (depth && depth == their_depth && memcmp(ours, theirs, depth * sizeof *ours) == 0)
        return true;
    print_stack("the walker", ours, depth);
    print_stack("glibc", theirs, their_depth);
    return false;
}
