/* Exports the walker to the tests. */
#include "walk.h"

#include "os/stack.h"
#include "os/unwind_rule.h"

#include <execinfo.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

size_t walk_callers(const void **callers, size_t most)
{
    return stack_callers(callers, most);
}

const struct frames *walk_call_path(void)
{
    return stack_call_path(NULL, true);
}

bool walk_has_rule(const void *address)
{
    struct module module;
    return module_find(address, &module) &&
           unwind_rule_find(&module, (uintptr_t)address).base > BASE_OUTERMOST;
}

const char *walk_python(void)
{
    static char bytes[16][16384];
    static atomic_uint threads;
    static _Thread_local char *own;
    own = own ? own : bytes[threads++ % COUNT_OF(bytes)];
    struct text text = text_over(own, sizeof *bytes);
    const struct frames script = frames_of_script(walk_call_path());
    for (size_t i = 0; i < script.count; i++)
        text_printf(&text, "%s:%" PRIu64 ":%s\n", script.items[i].file, script.items[i].line,
                    script.items[i].function);
    return own;
}

const char *walk_python_without(uintptr_t address)
{
    const size_t size = (size_t)getpagesize();
    void *page = (void *)(address / size * size);
    void *aside = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    (void)walk_python(); /* which makes its thread-local data */
    if (mremap(page, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, aside) != aside)
        abort();
    const char *frames = walk_python();
    if (mremap(aside, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, page) != page)
        abort();
    return frames;
}

size_t walk_repeatedly(size_t times)
{
    size_t count = 0;
    while (times--)
        count = walk_call_path()->count;
    return count;
}

bool walk_forbid_copies(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const struct sock_fprog filter = {COUNT_OF(steps), steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
           prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter) == 0;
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
