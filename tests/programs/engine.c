/* engine SCENE: the simulator's commands: order, events, fills, copies, and what it cannot do. */
#include "scenes.h"
#include "sim/later_api.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <time.h>

static const struct flags_desc counter_based = {{TYPE_COUNTER_POOL, NULL},
                                                COUNTER_FOR_IMMEDIATE | COUNTER_FOR_RECORDED};

static ze_command_list_handle_t new_immediate_list(void)
{
    const ze_command_queue_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                          .flags = QUEUE_IN_ORDER};
    ze_command_list_handle_t list;
    MUST(zeCommandListCreateImmediate(gpu.context, gpu.device, &desc, &list));
    return list;
}

static ze_event_pool_handle_t new_pool(const void *chain, ze_event_pool_flags_t flags)
{
    const ze_event_pool_desc_t desc = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, chain, flags, 3};
    ze_event_pool_handle_t pool;
    MUST(zeEventPoolCreate(gpu.context, &desc, 1, &gpu.device, &pool));
    return pool;
}

static ze_event_handle_t event_in(ze_event_pool_handle_t pool, uint32_t index)
{
    ze_event_handle_t event;
    MUST(zeEventCreate(pool, &(ze_event_desc_t){.index = index}, &event));
    return event;
}

static ze_event_handle_t new_event(const void *chain)
{
    return event_in(new_pool(chain, 0), 0);
}

static void wait_for(ze_event_handle_t event)
{
    MUST(zeEventHostSynchronize(event, UINT64_MAX));
}

static bool is_pending(ze_event_handle_t event)
{
    return zeEventQueryStatus(event) == ZE_RESULT_NOT_READY;
}

/* Writes the letter once `after` has been signalled, unless that is NULL. */
static void put(ze_command_list_handle_t list, char *place, char letter, ze_event_handle_t signal,
                ze_event_handle_t after)
{
    MUST(zeCommandListAppendMemoryFill(list, place, &letter, 1, 1, signal, after != NULL, &after));
}

static void waits_for_events(void)
{
    ze_event_handle_t events[] = {new_event(NULL), new_event(NULL), new_event(NULL)};
    char filled[11] = "";
    char copied[11] = "";
    MUST(zeCommandListAppendMemoryCopy(new_immediate_list(), copied, filled, 10, events[2], 1,
                                       &events[1]));
    MUST(zeCommandListAppendMemoryFill(new_immediate_list(), filled, "ab", 2, 10, events[1], 1,
                                       &events[0]));
    REQUIRE(zeEventHostSynchronize(events[2], 1000) == ZE_RESULT_NOT_READY && !filled[0]);
    MUST(zeEventHostSignal(events[0]));
    MUST(zeEventHostSynchronize(events[2], UINT64_MAX));
    puts(copied);
}

static void replays_a_list(void)
{
    ze_command_queue_handle_t queue;
    ze_command_list_handle_t list;
    ze_fence_handle_t fence;
    MUST(zeCommandQueueCreate(gpu.context, gpu.device, &(ze_command_queue_desc_t){0}, &queue));
    MUST(zeCommandListCreate(gpu.context, gpu.device, &(ze_command_list_desc_t){0}, &list));
    MUST(zeFenceCreate(queue, &(ze_fence_desc_t){0}, &fence));
    char grid[] = "abcdefghi";
    char corner[5] = "";
    MUST(zeCommandListAppendMemoryCopyRegion(list, corner, &(ze_copy_region_t){0, 0, 0, 2, 2, 0}, 2,
                                             0, grid, &(ze_copy_region_t){1, 1, 0, 2, 2, 0}, 3, 0,
                                             NULL, 0, NULL));
    MUST(zeCommandListClose(list));
    grid[8] = 'z';
    MUST(zeCommandQueueExecuteCommandLists(queue, 1, &list, fence));
    MUST(zeFenceHostSynchronize(fence, UINT64_MAX));
    puts(corner);
}

/* A list of one launch and one fill, which runs 100 times. */
static void launches_kernels(void)
{
    ze_module_handle_t module;
    ze_kernel_handle_t kernel;
    ze_command_queue_handle_t queue;
    ze_command_list_handle_t list;
    char filled[3] = "";
    MUST(zeModuleCreate(gpu.context, gpu.device, &(ze_module_desc_t){0}, &module, NULL));
    MUST(zeKernelCreate(module, &(ze_kernel_desc_t){.pKernelName = "sum"}, &kernel));
    MUST(zeCommandQueueCreate(gpu.context, gpu.device, &(ze_command_queue_desc_t){0}, &queue));
    MUST(zeCommandListCreate(gpu.context, gpu.device, &(ze_command_list_desc_t){0}, &list));
    MUST(
        zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){1, 1, 1}, NULL, 0, NULL));
    MUST(zeCommandListAppendMemoryFill(list, filled, "k", 1, 2, NULL, 0, NULL));
    MUST(zeCommandListClose(list));
    for (int i = 0; i < 100; i++)
        MUST(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
    MUST(zeCommandQueueSynchronize(queue, UINT64_MAX));
    puts(filled);
}

static void reuses_counters(void)
{
    ze_command_list_handle_t list = new_immediate_list(), follower = new_immediate_list();
    ze_event_handle_t counter = new_event(&counter_based), followed = new_event(NULL);
    ze_event_handle_t gates[] = {new_event(NULL), new_event(NULL)};
    char letters[4] = "";
    put(list, letters, 'a', counter, NULL);
    wait_for(counter);
    put(list, letters, 'b', counter, gates[0]);
    REQUIRE(is_pending(counter) && letters[0] == 'a');
    MUST(zeCommandListAppendMemoryCopy(follower, letters + 1, letters, 1, followed, 1, &counter));
    put(list, letters + 2, 'c', counter, gates[1]);

    MUST(zeEventHostSignal(gates[0]));
    wait_for(followed);
    REQUIRE(is_pending(counter) && strcmp(letters, "bb") == 0);
    MUST(zeEventHostSignal(gates[1]));
    wait_for(counter);
    REQUIRE(strcmp(letters, "bbc") == 0);
}

static void reruns_counters(void)
{
    ze_event_handle_t counter = new_event(&counter_based), gate = new_event(NULL);
    ze_command_queue_handle_t queue;
    ze_command_list_handle_t list;
    char letter;
    MUST(zeCommandQueueCreate(gpu.context, gpu.device, &(ze_command_queue_desc_t){0}, &queue));
    MUST(zeCommandListCreate(gpu.context, gpu.device,
                             &(ze_command_list_desc_t){.flags = LIST_IN_ORDER}, &list));
    put(list, &letter, 'a', counter, gate);
    MUST(zeCommandListClose(list));
    for (int run = 0; run < 3; run++) {
        letter = 0;
        MUST(zeEventHostReset(gate));
        MUST(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
        REQUIRE(is_pending(counter));
        MUST(zeEventHostSignal(gate));
        wait_for(counter);
        REQUIRE(letter == 'a');
    }
}

static atomic_bool has_seen_pulse;

static void *watch_for_pulse(void *event)
{
    wait_for(event);
    has_seen_pulse = true;
    return NULL;
}

/* Each run of the list sets and resets the event in one step, so a waiter never finds it set. */
static void sees_pulses(void)
{
    ze_command_list_handle_t list = new_immediate_list();
    ze_event_handle_t event = new_event(NULL), gate = new_event(NULL);
    pthread_t watcher;
    REQUIRE(pthread_create(&watcher, NULL, watch_for_pulse, event) == 0);
    while (!has_seen_pulse) {
        MUST(zeEventHostReset(gate));
        MUST(zeCommandListAppendBarrier(list, event, 1, &gate));
        MUST(zeCommandListAppendEventReset(list, event));
        MUST(zeEventHostSignal(gate));
    }
    pthread_join(watcher, NULL);
}

enum {
    RELAY_THREADS = 4,
    RELAY_LAPS = 2000
};

static ze_event_handle_t batons[RELAY_THREADS];

/* Takes its baton, and has a list hand on the next after a copy. */
static void *run_laps(void *argument)
{
    const size_t index = (size_t)((ze_event_handle_t *)argument - batons);
    ze_command_list_handle_t list = new_immediate_list();
    static char holder;
    for (int lap = 0; lap < RELAY_LAPS; lap++) {
        wait_for(batons[index]);
        REQUIRE(holder == (char)index);
        MUST(zeEventHostReset(batons[index]));
        const size_t next = (index + 1) % RELAY_THREADS;
        put(list, &holder, (char)next, batons[next], NULL);
    }
    return NULL;
}

static void relays(void)
{
    pthread_t threads[RELAY_THREADS];
    for (size_t i = 0; i < RELAY_THREADS; i++)
        batons[i] = new_event(NULL);
    for (size_t i = 0; i < RELAY_THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, run_laps, &batons[i]) == 0);
    MUST(zeEventHostSignal(batons[0]));
    for (size_t i = 0; i < RELAY_THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* The child's list waits for the parent's host, and the parent's list for the child's list. */
static void shares_events(void)
{
    ze_event_pool_handle_t pool =
        new_pool(NULL, ZE_EVENT_POOL_FLAG_IPC | ZE_EVENT_POOL_FLAG_HOST_VISIBLE);
    ze_event_handle_t ready = event_in(pool, 0), go = event_in(pool, 1), done = event_in(pool, 2);
    ze_event_handle_t followed = new_event(NULL);
    ze_ipc_event_pool_handle_t name;
    char letter = 0;
    MUST(zeEventPoolGetIpcHandle(pool, &name));
    if (fork() == 0) {
        MUST(zeEventPoolOpenIpcHandle(gpu.context, name, &pool));
        put(new_immediate_list(), &letter, 'c', event_in(pool, 2), event_in(pool, 1));
        MUST(zeEventHostSignal(event_in(pool, 0)));
        wait_for(event_in(pool, 2));
        _exit(letter != 'c' || zeEventPoolCloseIpcHandle(pool) != ZE_RESULT_SUCCESS);
    }
    put(new_immediate_list(), &letter, 'p', followed, done);
    wait_for(ready);
    REQUIRE(is_pending(done) && !letter);
    MUST(zeEventHostSignal(go));
    wait_for(followed);
    REQUIRE(letter == 'p' && child_passed());
}

static void outlives(void)
{
    ze_command_list_handle_t list = new_immediate_list();
    ze_event_handle_t gate = new_event(NULL), done = new_event(NULL);
    char *bytes = allocate_on(gpu.device, MIB), pattern[256], copy = 0;
    memset(pattern, 'a', sizeof pattern);
    MUST(zeCommandListAppendMemoryFill(list, bytes, pattern, sizeof pattern, MIB, NULL, 1, &gate));
    MUST(zeCommandListAppendMemoryCopy(list, &copy, bytes + MIB - 1, 1, done, 0, NULL));
    memset(pattern, 'b', sizeof pattern);
    MUST(zeMemFree(gpu.context, bytes));
    MUST(zeCommandListDestroy(list));
    MUST(zeEventHostSignal(gate));
    wait_for(done);
    REQUIRE(copy == 'a');
}

/* It only asks, and never waits, so that the simulator's own thread copies piece by piece. */
static void copies_in_pieces(void)
{
    enum {
        SIDE = 3001
    };
    static char grid[SIDE][SIDE], corner[SIDE - 1][SIDE - 2];
    const ze_copy_region_t from = {2, 1, 0, SIDE - 2, SIDE - 1, 0},
                           to = {0, 0, 0, SIDE - 2, SIDE - 1, 0};
    ze_command_list_handle_t list = new_immediate_list();
    ze_event_handle_t done = new_event(NULL);
    MUST(zeCommandListAppendMemoryFill(list, grid, "abcdefg", 7, sizeof grid, NULL, 0, NULL));
    MUST(zeCommandListAppendMemoryCopyRegion(list, corner, &to, SIDE - 2, 0, grid, &from, SIDE, 0,
                                             done, 0, NULL));
    while (is_pending(done))
        continue;
    for (size_t y = 0; y < SIDE - 1; y++)
        for (size_t x = 0; x < SIDE - 2; x++)
            REQUIRE(corner[y][x] == "abcdefg"[((y + 1) * SIDE + x + 2) % 7]);
}

static void takes_a_backlog(void)
{
    static char letters[100000];
    ze_command_list_handle_t list = new_immediate_list();
    ze_event_handle_t gate = new_event(NULL), done = new_event(NULL);
    for (size_t i = 0; i < sizeof letters; i++)
        put(list, &letters[i], 'a', i + 1 == sizeof letters ? done : NULL, i ? NULL : gate);
    MUST(zeEventHostSignal(gate));
    wait_for(done);
    REQUIRE(!memchr(letters, 0, sizeof letters));
}

static void forks_with_work_queued(void)
{
    char *letter = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ze_event_handle_t gate = new_event(NULL), done = new_event(NULL);
    put(new_immediate_list(), letter, 'p', done, gate);
    const bool is_child = fork() == 0;
    REQUIRE(is_child || (child_passed() && !*letter));
    MUST(zeEventHostSignal(gate));
    wait_for(done);
    if (is_child)
        _exit(0);
    REQUIRE(*letter == 'p');
}

static uint64_t host_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void keeps_times(void)
{
    ze_command_list_handle_t list = new_immediate_list();
    ze_event_handle_t event = event_in(new_pool(NULL, ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP), 0);
    ze_event_handle_t done = new_event(NULL);
    ze_kernel_timestamp_result_t asked, written;
    uint64_t on_host, on_device, after;
    char letter;
    const uint64_t before = host_ns();
    MUST(zeDeviceGetGlobalTimestamps(gpu.device, &on_host, &on_device));
    put(list, &letter, 'a', event, NULL);
    MUST(zeCommandListAppendWriteGlobalTimestamp(list, &after, NULL, 0, NULL));
    MUST(zeCommandListAppendQueryKernelTimestamps(list, 1, &event, &written, NULL, done, 0, NULL));
    wait_for(done);
    MUST(zeEventQueryKernelTimestamp(event, &asked));
    const uint64_t times[] = {
        before,    on_host,      on_device, asked.global.kernelStart + 1, asked.global.kernelEnd,
        after + 1, host_ns() + 1};
    for (size_t i = 1; i < COUNT_OF(times); i++)
        REQUIRE(times[i - 1] <= times[i]);
    REQUIRE(written.global.kernelEnd == asked.global.kernelEnd);
}

static void fill_and_wait(char *address)
{
    ze_event_handle_t done = new_event(NULL);
    put(new_immediate_list(), address, 'a', done, NULL);
    puts(result_word(zeEventHostSynchronize(done, UINT64_MAX)));
}

static char *reserved(void)
{
    char *address;
    MUST(gpu_reserve(4 * MIB, &address));
    return address;
}

static void touches_unmapped(void)
{
    fill_and_wait(reserved());
}

static void touches_second_map(void)
{
    char *address = reserved();
    ze_physical_mem_handle_t physical;
    MUST(gpu_create(2 * MIB, false, &physical));
    MUST(gpu_map(address, 2 * MIB, physical));
    MUST(gpu_map(address + 2 * MIB, 2 * MIB, physical));
    fill_and_wait(address + 2 * MIB);
}

static void exits_without_a_wait(void)
{
    put(new_immediate_list(), reserved(), 'a', NULL, NULL);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {{"events", waits_for_events},
                                          {"list", replays_a_list},
                                          {"kernel", launches_kernels},
                                          {"counters", reuses_counters},
                                          {"recorded-counters", reruns_counters},
                                          {"pulses", sees_pulses},
                                          {"relay", relays},
                                          {"ipc", shares_events},
                                          {"lifetimes", outlives},
                                          {"pieces", copies_in_pieces},
                                          {"backlog", takes_a_backlog},
                                          {"fork", forks_with_work_queued},
                                          {"times", keeps_times},
                                          {"unmapped", touches_unmapped},
                                          {"twice", touches_second_map},
                                          {"unawaited", exits_without_a_wait}};
    gpu_open(0);
    return play_scene(scenes, COUNT_OF(scenes), argc, argv);
}
