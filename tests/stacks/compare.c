/* A preload that compares the walker with glibc at some of a real program's calls of malloc. At
 * exit it appends the numbers of equal and of different stacks to the file `compared`. */
#include "walk.h"

#include "os/guest.h"

#include <execinfo.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    EVERY = 17,
    MOST_DIFFERENT = 5
};

extern void *libc_malloc(size_t size) __asm__("__libc_malloc");

static atomic_bool has_started;
static atomic_uint calls, equal, different;

EXPORT void *malloc(size_t size)
{
    static THREAD_LOCAL bool is_comparing;
    if (has_started && !is_comparing && calls++ % EVERY == 0 && different < MOST_DIFFERENT) {
        KEEP_ERRNO;
        is_comparing = true;
        ++*(walk_equals_glibc() ? &equal : &different);
        is_comparing = false;
    }
    return libc_malloc(size);
}

/* glibc loads its unwinder for the first stack, which it cannot do from inside the dynamic linker.
 */
__attribute__((constructor)) static void start(void)
{
    has_started = backtrace(&(void *){NULL}, 1) > 0;
}

__attribute__((destructor)) static void report(void)
{
    has_started = false;
    FILE *file = fopen("compared", "ae");
    if (file) {
        (void)fprintf(file, "%u %u\n", equal, different);
        (void)fclose(file);
    }
}
