/* Prints the nanoseconds that a stack of 12 frames takes: as a traced allocation takes it, and by
 * glibc's backtrace. One of the frames is a plugin's, which must be checked each time. */
#include "../bench/clock.h"
#include "walker.h"

#include <dlfcn.h>
#include <execinfo.h>

enum {
    DEPTH = 12,
    TURNS = 31,
    STACKS = 1000
};

static int measure(void)
{
    void *addresses[WALK_MOST];
    double ours[TURNS];
    double glibc[TURNS];
    CHECK(backtrace(addresses, WALK_MOST) == DEPTH && walk_call_path()->count == DEPTH);
    for (size_t turn = 0; turn < TURNS; turn++) {
        const double start = now_ns();
        for (size_t i = 0; i < STACKS; i++)
            walk_call_path();
        const double middle = now_ns();
        for (size_t i = 0; i < STACKS; i++)
            backtrace(addresses, WALK_MOST);
        ours[turn] = (middle - start) / STACKS;
        glibc[turn] = (now_ns() - middle) / STACKS;
    }
    return printf("%.0f %.0f\n", median(ours, TURNS), median(glibc, TURNS)) < 0;
}

FRAME static int descend(int (*through)(int (*)(void)))
{
    void *addresses[WALK_MOST];
    const int status =
        backtrace(addresses, WALK_MOST) + 2 < DEPTH ? descend(through) : through(measure);
    AFTER_CALL();
    return status;
}

int main(void)
{
    void *through = dlsym(dlopen("small_frame.so", RTLD_NOW), "through_plugin");
    CHECK(through);
    return descend(AS_FUNCTION(int (*)(int (*)(void)), through));
}
