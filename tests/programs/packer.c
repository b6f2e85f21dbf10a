/* packer SEED STEPS THREADS: random programs whose only fault is that they take 64 KiB for the page
 * of every size. Under the fit fix each call must pass, and each chunk must hold the bytes of a
 * plain model. Bytes go through the copy engine, a whole chunk in one copy, and so across every
 * seam. On the simulator, with one thread, the driver must also hold no more than the fix may add.
 */
#include "gpu.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNKS = 8,
    GRANULE = SMALL_PAGE,
    LARGEST = 7 * MIB,
    POOL = 31 * MIB + GRANULE,
    STRIDE = 4096 /* from one marked word to the next */
};

struct chunk {
    ze_physical_mem_handle_t physical;
    size_t size;
    char *own;     /* a reservation to itself, if it has one */
    char *address; /* NULL while it is not mapped */
    char *first;   /* where it was first mapped */
    uint64_t tag;
};

struct program {
    uint64_t seed;
    char *pool;
    struct chunk chunks[CHUNKS];
    ze_command_list_handle_t list;
    uint64_t *staging;
    unsigned remaps, joint_unmaps;
};

static uint64_t steps, threads;

#define PICK(limit) random_below(&program->seed, limit)

static void write_marks(struct program *program, struct chunk *chunk)
{
    chunk->tag = program->seed;
    for (size_t at = 0; at < chunk->size; at += STRIDE)
        program->staging[at / sizeof(uint64_t)] = chunk->tag + at;
    MUST(zeCommandListAppendMemoryCopy(program->list, chunk->address, program->staging, chunk->size,
                                       NULL, 0, NULL));
}

static void check_marks(struct program *program, const struct chunk *chunk, const char *address,
                        size_t offset, size_t size)
{
    if (getenv("MOVES_NO_BYTES"))
        return;
    for (size_t at = 0; at < size; at += STRIDE)
        program->staging[at / sizeof(uint64_t)] = 0;
    MUST(zeCommandListAppendMemoryCopy(program->list, program->staging, address, size, NULL, 0,
                                       NULL));
    for (size_t at = 0; at < size; at += STRIDE)
        REQUIRE(program->staging[at / sizeof(uint64_t)] == chunk->tag + offset + at);
}

static void create(struct program *program, struct chunk *chunk)
{
    const size_t size = round_up(1 + PICK(PICK(4) ? LARGEST : LARGE_PAGE), PICK(4) ? GRANULE : MIB);
    *chunk = (struct chunk){.size = size};
    if (PICK(5) == 0)
        MUST(gpu_reserve(size, &chunk->own));
    MUST(gpu_create(size, false, &chunk->physical));
}

static void destroy(struct chunk *chunk)
{
    MUST(zePhysicalMemDestroy(gpu.context, chunk->physical));
    if (chunk->own)
        MUST(zeVirtualMemFree(gpu.context, chunk->own, chunk->size));
    *chunk = (struct chunk){0};
}

/* Often right behind another chunk. A chunk that holds bytes keeps its distance from a boundary. */
static char *pick_place(struct program *program, const struct chunk *chunk)
{
    const struct chunk *neighbour = &program->chunks[PICK(CHUNKS)];
    char *address = chunk->first ? program->pool + PICK(POOL / LARGE_PAGE) * LARGE_PAGE +
                                       (size_t)(chunk->first - program->pool) % LARGE_PAGE
                    : neighbour->address && !neighbour->own
                        ? neighbour->address + neighbour->size
                        : program->pool + PICK(POOL / GRANULE) * GRANULE;
    for (struct chunk *other = program->chunks; other < program->chunks + CHUNKS; other++) {
        if (other->address && other->address < address + chunk->size &&
            address < other->address + other->size)
            return NULL;
    }
    return address + chunk->size <= program->pool + POOL ? address : NULL;
}

static void map(struct program *program, struct chunk *chunk)
{
    if (!(chunk->address = chunk->own ? chunk->own : pick_place(program, chunk)))
        return;
    MUST(gpu_map(chunk->address, chunk->size, chunk->physical));
    program->remaps += chunk->first != NULL;
    if (!chunk->first) {
        chunk->first = chunk->address;
        write_marks(program, chunk);
    }
    check_marks(program, chunk, chunk->address, 0, chunk->size);
}

/* The second half of a chunk that needed no fix. Older drivers drop the offset. */
static void map_part(struct program *program, const struct chunk *chunk)
{
    char *address;
    if (gpu.build < BUILD_26_27 || chunk->size < 2 * LARGE_PAGE || chunk->size % LARGE_PAGE ||
        !chunk->first || (uintptr_t)chunk->first % LARGE_PAGE)
        return;
    MUST(gpu_reserve(LARGE_PAGE, &address));
    MUST(zeVirtualMemMap(gpu.context, address, LARGE_PAGE, chunk->physical, LARGE_PAGE,
                         ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE));
    check_marks(program, chunk, address, LARGE_PAGE, LARGE_PAGE);
    MUST(zeVirtualMemUnmap(gpu.context, address, LARGE_PAGE));
    MUST(zeVirtualMemFree(gpu.context, address, LARGE_PAGE));
}

/* From the start of one chunk to the end of another, or of the same. */
static void unmap(struct program *program, const struct chunk *first, const struct chunk *last)
{
    while (last != first && (first->own || last->own || last->address < first->address))
        last += last < first ? 1 : -1;
    char *start = first->address;
    char *end = last->address + last->size;
    MUST(zeVirtualMemUnmap(gpu.context, start, (size_t)(end - start)));
    program->joint_unmaps += last != first;
    for (struct chunk *chunk = program->chunks; chunk < program->chunks + CHUNKS; chunk++) {
        if (chunk->address >= start && chunk->address < end)
            chunk->address = NULL;
    }
}

static void look(struct program *program, const struct chunk *chunk)
{
    void *base;
    size_t size;
    MUST(zeMemGetAddressRange(gpu.context, chunk->address + PICK(chunk->size), &base, &size));
    REQUIRE(base == chunk->address && size == chunk->size);

    MUST(zeVirtualMemSetAccessAttribute(gpu.context, chunk->address, chunk->size,
                                        ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY));
    if (gpu.inspect && threads == 1 && gpu.build >= BUILD_26_01) {
        const uint64_t read_only = gpu_state().read_only_bytes;
        REQUIRE(read_only == chunk->size ||
                (chunk->own && read_only == round_up(chunk->size, LARGE_PAGE)));
    }
    check_marks(program, chunk, chunk->address, 0, chunk->size);
    MUST(zeVirtualMemSetAccessAttribute(gpu.context, chunk->address, chunk->size,
                                        ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE));
}

static void check_memory(struct program *program)
{
    uint64_t most = 0;
    for (struct chunk *chunk = program->chunks; chunk < program->chunks + CHUNKS; chunk++) {
        const bool is_legal =
            chunk->size < LARGE_PAGE || (chunk->size | (uintptr_t)chunk->first) % LARGE_PAGE == 0;
        most += chunk->size + (is_legal ? 0 : LARGE_PAGE);
    }
    const struct sim_state state = gpu_state();
    REQUIRE(state.physical_bytes <= most && !state.overlaps && !state.read_only_bytes);
}

static void step(struct program *program)
{
    struct chunk *chunk = &program->chunks[PICK(CHUNKS)];
    const uint64_t choice = PICK(6);
    if (!chunk->physical)
        create(program, chunk);
    else if (chunk->address && choice < 2)
        unmap(program, chunk, &program->chunks[PICK(CHUNKS)]);
    else if (chunk->address)
        look(program, chunk);
    else if (choice == 0)
        destroy(chunk);
    else if (choice == 1)
        map_part(program, chunk);
    else
        map(program, chunk);
    if (gpu.inspect && threads == 1)
        check_memory(program);
}

static void *play(void *argument)
{
    struct program *program = argument;
    const ze_host_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    MUST(zeMemAllocHost(gpu.context, &desc, LARGEST, STRIDE, (void **)&program->staging));
    MUST(gpu_reserve(POOL, &program->pool));
    for (uint64_t left = steps; left; left--)
        step(program);
    for (struct chunk *chunk = program->chunks; chunk < program->chunks + CHUNKS; chunk++) {
        if (chunk->address)
            unmap(program, chunk, chunk);
        if (chunk->physical)
            destroy(chunk);
    }
    MUST(zeVirtualMemFree(gpu.context, program->pool, POOL));
    REQUIRE(program->remaps && program->joint_unmaps); /* or the run has shown nothing */
    return NULL;
}

int main(int argc, char **argv)
{
    static struct program programs[8];
    pthread_t ids[COUNT_OF(programs)];
    REQUIRE(argc == 4);
    steps = strtoull(argv[2], NULL, 10);
    threads = min_u64(strtoull(argv[3], NULL, 10), COUNT_OF(programs));
    gpu_open(0);
    for (size_t i = 0; i < threads; i++) {
        programs[i] = (struct program){.seed = strtoull(argv[1], NULL, 10) + 1000 * i,
                                       .list = gpu_copy_engine(gpu.device)};
        REQUIRE(pthread_create(&ids[i], NULL, play, &programs[i]) == 0);
    }
    for (size_t i = 0; i < threads; i++)
        REQUIRE(pthread_join(ids[i], NULL) == 0);
    const struct sim_state left = gpu.inspect ? gpu_state() : (struct sim_state){0};
    REQUIRE(!left.reservations && !left.physicals && !left.maps && !left.overlaps);
    return 0;
}
