/* healthy SEED STEPS THREADS [racing]: a random program that every driver accepts as it is. Its
 * threads take turns in an order that the seed fixes, so that the kernel sees the same calls in
 * each run; with `racing` they do not. getppid marks where the warm-up ends, and the work. */
#include "gpu.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_THREADS = 8,
    SLOTS = 6,
    SLOT_SIZE = 8 << 20,
    HELD = 12
};

static struct worker {
    pthread_t thread;
    sem_t turn;
    uint64_t seed;
    char *pool;
    struct slot {
        ze_physical_mem_handle_t physical;
        size_t size;
        bool is_mapped, is_read_only;
    } slots[SLOTS];
    void *held[HELD];
} workers[MOST_THREADS];

static uint64_t steps, thread_count;
static bool is_racing;
static bool keeps_all_mapped; /* on i915 an object without a map is resident at address 0 */
static pthread_barrier_t barrier;

static size_t legal_size(struct worker *self)
{
    const uint64_t count = 1 + random_below(&self->seed, 4);
    return random_below(&self->seed, 2) ? count * LARGE_PAGE : count * 5 * SMALL_PAGE;
}

static void use_map(struct worker *self, struct slot *slot, char *address)
{
    ze_memory_access_attribute_t access;
    size_t size;
    const uint64_t choice = random_below(&self->seed, 4);
    if (choice == 0) {
        slot->is_read_only = !slot->is_read_only;
        MUST(api.zeVirtualMemSetAccessAttribute(gpu.context, address, slot->size,
                                                slot->is_read_only
                                                    ? ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY
                                                    : ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE));
    } else if (choice == 1) {
        MUST(api.zeVirtualMemGetAccessAttribute(gpu.context, address, slot->size, &access, &size));
        MUST(api.zeMemGetAddressRange(gpu.context, address, &(void *){NULL}, &size));
    } else {
        MUST(api.zeVirtualMemUnmap(gpu.context, address, slot->size));
        slot->is_mapped = false;
    }
}

static void use_slot(struct worker *self)
{
    const uint64_t index = random_below(&self->seed, SLOTS);
    struct slot *slot = &self->slots[index];
    char *address = self->pool + index * SLOT_SIZE;
    const bool was_mapped = slot->is_mapped;
    const bool is_new = !slot->physical;
    if (was_mapped)
        use_map(self, slot, address);
    if (is_new) {
        slot->size = legal_size(self);
        gpu_page_size(random_below(&self->seed, 2) ? slot->size : LARGE_PAGE);
        MUST(gpu_create(slot->size, false, &slot->physical));
    }
    if (slot->is_mapped || ((is_new || was_mapped) && !keeps_all_mapped))
        return;
    if (keeps_all_mapped ? is_new : random_below(&self->seed, 3)) {
        MUST(gpu_map(address, slot->size, slot->physical));
        slot->is_mapped = true;
    } else {
        MUST(api.zePhysicalMemDestroy(gpu.context, slot->physical));
        slot->physical = NULL;
    }
}

static void use_ordinary_memory(struct worker *self)
{
    const ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    const ze_host_mem_alloc_desc_t on_host = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    void **held = &self->held[random_below(&self->seed, HELD)];
    const size_t size = 1 + random_below(&self->seed, random_below(&self->seed, 3) ? MIB : 9 * MIB);
    const uint64_t kind = random_below(&self->seed, 8);
    if (*held) {
        MUST(api.zeMemFree(gpu.context, *held));
        *held = NULL;
    } else if (kind == 0) {
        MUST(api.zeMemAllocHost(gpu.context, &on_host, size, 0, held));
    } else if (kind == 1) {
        MUST(api.zeMemAllocShared(gpu.context, &desc, &on_host, size, 0, gpu.device, held));
    } else {
        MUST(api.zeMemAllocDevice(gpu.context, &desc, size, 0, gpu.device, held));
        MUST(api.zeContextMakeMemoryResident(gpu.context, gpu.device, *held, size));
    }
}

static void work(struct worker *self, uint64_t count)
{
    for (; count; count--) {
        if (!is_racing)
            REQUIRE(sem_wait(&self->turn) == 0);
        const uint64_t choice = random_below(&self->seed, 20);
        if (choice == 0)
            MUST(gpu_cycle(legal_size(self)));
        else if (choice < 12)
            use_slot(self);
        else
            use_ordinary_memory(self);
        if (!is_racing)
            REQUIRE(sem_post(&workers[(size_t)(self + 1 - workers) % thread_count].turn) == 0);
    }
}

static void mark(const struct worker *self)
{
    pthread_barrier_wait(&barrier);
    if (self == workers)
        getppid();
    pthread_barrier_wait(&barrier);
}

static void *run(void *worker)
{
    work(worker, steps / 10);
    mark(worker);
    work(worker, steps);
    mark(worker);
    return NULL;
}

int main(int argc, char **argv)
{
    REQUIRE(argc >= 4);
    thread_count = strtoull(argv[3], NULL, 10);
    REQUIRE(thread_count && thread_count <= MOST_THREADS);
    steps = strtoull(argv[2], NULL, 10) / thread_count;
    is_racing = argc > 4;
    keeps_all_mapped = getenv("ON_I915");
    gpu_open(0);
    REQUIRE(pthread_barrier_init(&barrier, NULL, (unsigned)thread_count) == 0);
    for (size_t i = 0; i < thread_count; i++) {
        workers[i].seed = strtoull(argv[1], NULL, 10) * MOST_THREADS + i;
        REQUIRE(sem_init(&workers[i].turn, 0, i == 0) == 0);
        MUST(gpu_reserve((size_t)SLOTS * SLOT_SIZE, &workers[i].pool));
    }
    for (size_t i = 1; i < thread_count; i++)
        REQUIRE(pthread_create(&workers[i].thread, NULL, run, &workers[i]) == 0);
    run(workers);
    for (size_t i = 1; i < thread_count; i++)
        REQUIRE(pthread_join(workers[i].thread, NULL) == 0);
    puts("done");
    return 0;
}
