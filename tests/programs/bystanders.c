/* Threads that go about their business while the library changes state under them, for
 * ThreadSanitizer to judge: as it is loaded, at the first recorded call, and at exit. The threads
 * meet by relaxed atomics, which order nothing and so hide no race. Preload on_load.so last. */
#include "gpu.h"
#include "on_load.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

typedef void errand(void);

static atomic_bool has_called;
static atomic_uint arrivals;

static void allocate_in(ze_context_handle_t context, size_t size)
{
    const ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    void *address;
    MUST(zeMemAllocDevice(context, &desc, size, 0, gpu.device, &address));
    MUST(zeMemFree(context, address));
}

/* The second moves the account without passing its peak, which the settings decide about. */
static void allocate(void)
{
    allocate_in(gpu.context, 8 * MIB);
    allocate_in(gpu.context, 4 * MIB);
}

/* Under fit, each new context has its device asked about. */
static void allocate_in_new_context(void)
{
    ze_context_handle_t context = gpu_new_context();
    allocate_in(context, 4 * MIB);
    MUST(zeContextDestroy(context));
}

static void leave_clue(void)
{
    void *base;
    size_t size;
    REQUIRE(zeMemGetAddressRange(gpu.context, &gpu, &base, &size) != ZE_RESULT_SUCCESS);
}

static errand *errands[] = {allocate, allocate_in_new_context, leave_clue};

static void arrive(void)
{
    atomic_fetch_add_explicit(&arrivals, 1, memory_order_relaxed);
}

static void await_arrivals(unsigned count)
{
    while (atomic_load_explicit(&arrivals, memory_order_relaxed) < count)
        sched_yield();
    atomic_store_explicit(&arrivals, 0, memory_order_relaxed);
}

static void *repeat(void *argument)
{
    errand *const *task = argument;
    (*task)();
    arrive();
    while (!atomic_load_explicit(&has_called, memory_order_relaxed))
        (*task)();
    return NULL;
}

/* As the simulator's own thread does. */
static void *report_bad_access(void *unused)
{
    typedef void hook(const char *accessor, const void *address, bool is_write);
    hook *report = AS_FUNCTION(hook *, dlsym(RTLD_DEFAULT, "zealign_on_bad_access"));
    REQUIRE(report);
    report("a copy", NULL, true);
    arrive();
    pause();
    return unused;
}

/* It is never joined, since that would order what it did. */
static void let_a_thread_report(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, report_bad_access, NULL) == 0);
    await_arrivals(1);
}

void while_loading(void)
{
    let_a_thread_report();
}

int main(void)
{
    pthread_t threads[COUNT_OF(errands)];
    gpu_open(0);
    for (size_t i = 0; i < COUNT_OF(errands); i++)
        REQUIRE(pthread_create(&threads[i], NULL, repeat, &errands[i]) == 0);
    await_arrivals(COUNT_OF(errands));
    REQUIRE(gpu_page_size(1) == 64 * KIB);
    atomic_store_explicit(&has_called, true, memory_order_relaxed);
    for (size_t i = 0; i < COUNT_OF(errands); i++)
        REQUIRE(pthread_join(threads[i], NULL) == 0);
    let_a_thread_report();
    return 0;
}
