/* What a host may be doing, or may have forbidden, while a stack is taken. */
#include "walker.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef int through_function(int (*function)(void));

static const struct frames *call_path;

static through_function *open_plugin(const char *name, void **handle)
{
    *handle = dlopen(name, RTLD_NOW);
    CHECK(*handle);
    return AS_FUNCTION(through_function *, dlsym(*handle, "through_plugin"));
}

FRAME static int take_call_path(void)
{
    call_path = walk_call_path();
    AFTER_CALL();
    return 0;
}

static bool call_path_passed_through(const char *plugin)
{
    for (size_t i = 0; call_path && i < call_path->count; i++)
        if (strcmp(call_path->items[i].function, "through_plugin") == 0)
            return strcmp(path_base(call_path->items[i].module), plugin) == 0 &&
                   i + 1 < call_path->count;
    return false;
}

static int compare_and_take_call_path(void)
{
    CHECK(walk_equals_glibc());
    return take_call_path();
}

/* Plugins take turns at one address. The last two are the same file under two names. */
void case_reload(void)
{
    static const char *const names[] = {"large_frame.so", "small_frame.so", "equal_frame.so"};
    through_function *last = NULL;
    unsigned at_same_address = 0;
    CHECK(walk_equals_glibc());
    for (size_t i = 0; i < 30; i++) {
        void *handle;
        through_function *through = open_plugin(names[i % COUNT_OF(names)], &handle);
        through(compare_and_take_call_path);
        CHECK(call_path_passed_through(names[i % COUNT_OF(names)]) && dlclose(handle) == 0);
        at_same_address += through == last;
        last = through;
    }
    CHECK(at_same_address > 0 || getenv("ADDRESSES_ARE_NOT_REUSED"));
}

static atomic_uint reloads;

static void *keep_reloading(void *unused)
{
    for (; reloads < 1500; reloads++) {
        void *handles[2];
        open_plugin("large_frame.so", &handles[0]);
        open_plugin("equal_frame.so", &handles[1]);
        CHECK(dlclose(handles[reloads % 2]) == 0 && dlclose(handles[1 - reloads % 2]) == 0);
    }
    return unused;
}

/* Another thread changes the dynamic linker's list all the time. */
void case_unloading(void)
{
    void *handle;
    through_function *through = open_plugin("small_frame.so", &handle);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, keep_reloading, NULL) == 0);
    while (reloads < 1500) {
        through(take_call_path);
        CHECK(call_path_passed_through("small_frame.so"));
        CHECK(walk_finds_module("small_frame") && !walk_finds_module("absent"));
        CHECK(!walk_has_rule(&handle));
    }
    CHECK(pthread_join(thread, NULL) == 0);
}

static sem_t has_lock;

static int stay_in_list(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)info, (void)size, (void)unused;
    CHECK(sem_post(&has_lock) == 0);
    for (;;)
        pause();
}

static void *list_modules(void *unused)
{
    dl_iterate_phdr(stay_in_list, unused);
    return NULL;
}

static _Noreturn void end_well(void)
{
    static const char line[] = "well\n";
    syscall(SYS_write, STDOUT_FILENO, line, sizeof line - 1);
    syscall(SYS_exit_group, 0);
    abort();
}

static through_function *fibers_plugin;

static void walk_on_fiber(void)
{
    errno = EDOM;
    fibers_plugin(take_call_path);
    CHECK(errno == EDOM && call_path_passed_through("small_frame.so"));
    CHECK(walk_finds_module("small_frame") && !walk_has_rule((const void *)8) && errno == EDOM);
    end_well();
}

static char fiber_stack[1 << 16];

/* The first walk of all, while the list is locked and a cancellation is pending. */
void case_locked(void)
{
    fibers_plugin = open_plugin("small_frame.so", &(void *){NULL});
    CHECK(pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL) == 0);
    CHECK(pthread_cancel(pthread_self()) == 0 && sem_init(&has_lock, 0, 0) == 0);
    CHECK(pthread_create(&(pthread_t){0}, NULL, list_modules, NULL) == 0);
    CHECK(sem_wait(&has_lock) == 0 && pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL) == 0);
    run_fiber(walk_on_fiber, fiber_stack, sizeof fiber_stack);
}

#define ALLOW(call)                                                                                \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

static void forbid_calls_and_walk(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)), ALLOW(SYS_futex),
        ALLOW(SYS_write), ALLOW(SYS_exit_group),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)};
    const struct sock_fprog filter = {COUNT_OF(steps), steps};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0);
    CHECK(prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter) == 0);
    walk_on_fiber();
}

/* The first walk of all, where any system call but futex kills the process. */
void case_filtered(void)
{
    fibers_plugin = open_plugin("small_frame.so", &(void *){NULL});
    run_fiber(forbid_calls_and_walk, fiber_stack, sizeof fiber_stack);
}
