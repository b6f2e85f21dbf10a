/* packer SEED STEPS THREADS: random programs whose only fault is that they take 64 KiB for the page
 * of every size. They pack, move, evict and share chunks, map parts of them, and change the access
 * to several at once. Under the fit fix each call must pass, and each chunk must hold the bytes of
 * a plain model. A whole chunk goes through a copy engine at a time: either card's, if there are
 * two. On the simulator, with one thread, the driver must also hold just what was asked for. */
#include "gpu.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNKS = 8,
    CARDS = 2,
    GRANULE = SMALL_PAGE,
    LARGEST = 7 * MIB,
    POOL = 31 * MIB + GRANULE,
    STRIDE = 4096 /* from one marked word to the next */
};

struct chunk {
    ze_physical_mem_handle_t physical;
    size_t size;
    char *own;      /* a reservation to itself, if it has one */
    char *address;  /* NULL while it is not mapped */
    uint32_t cards; /* how many may touch this map */
    uint64_t tag;   /* 0 until it has been marked */
};

struct program {
    uint64_t seed;
    char *pool;
    struct chunk chunks[CHUNKS];
    ze_command_list_handle_t lists[CARDS];
    uint64_t *staging;
    bool has_been_mapped[POOL / GRANULE]; /* by the granule at which a map started */
    unsigned moves, joint_unmaps, joint_sets;
};

/* Mapped chunks, from the start of one to the end of another. There may be gaps between them. */
struct span {
    char *start, *end;
};

static uint64_t steps, threads;
static uint32_t cards = CARDS;
static bool is_on_i915;

static uint64_t pick(struct program *program, uint64_t limit)
{
    return random_below(&program->seed, limit);
}

static void copy(ze_command_list_handle_t list, void *target, const void *source, size_t size)
{
    MUST(zeCommandListAppendMemoryCopy(list, target, source, size, NULL, 0, NULL));
}

static ze_command_list_handle_t pick_engine(struct program *program, const struct chunk *chunk)
{
    return program->lists[pick(program, chunk->cards)];
}

static void write_marks(struct program *program, struct chunk *chunk)
{
    chunk->tag = program->seed | 1;
    for (size_t at = 0; at < chunk->size; at += STRIDE)
        program->staging[at / sizeof(uint64_t)] = chunk->tag + at;
    copy(pick_engine(program, chunk), chunk->address, program->staging, chunk->size);
}

static void check_marks(struct program *program, const struct chunk *chunk, const char *address,
                        size_t offset, size_t size)
{
    if (getenv("MOVES_NO_BYTES"))
        return;
    for (size_t at = 0; at < size; at += STRIDE)
        program->staging[at / sizeof(uint64_t)] = 0;
    copy(address == chunk->address ? pick_engine(program, chunk) : program->lists[0],
         program->staging, address, size);
    for (size_t at = 0; at < size; at += STRIDE)
        REQUIRE(program->staging[at / sizeof(uint64_t)] == chunk->tag + offset + at);
}

static void check_chunk(struct program *program, const struct chunk *chunk)
{
    check_marks(program, chunk, chunk->address, 0, chunk->size);
}

static void create(struct program *program, struct chunk *chunk)
{
    const size_t size = round_up(1 + pick(program, pick(program, 4) ? LARGEST : LARGE_PAGE),
                                 pick(program, 4) ? GRANULE : MIB);
    *chunk = (struct chunk){.size = size};
    if (pick(program, 5) == 0)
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

/* Often right behind another chunk. */
static char *pick_place(struct program *program, const struct chunk *chunk)
{
    const struct chunk *neighbour = &program->chunks[pick(program, CHUNKS)];
    char *address = neighbour->address && !neighbour->own
                        ? neighbour->address + neighbour->size
                        : program->pool + pick(program, POOL / GRANULE) * GRANULE;
    for (struct chunk *other = program->chunks; other < program->chunks + CHUNKS; other++) {
        if (other->address && other->address < address + chunk->size &&
            address < other->address + other->size)
            return NULL;
    }
    return address + chunk->size <= program->pool + POOL ? address : NULL;
}

/* With or without a fix, a second card keeps seeing what it first saw at an address. */
static uint32_t cards_for_new_map(struct program *program, const struct chunk *chunk)
{
    if (chunk->own)
        return 1;
    bool *has_been_mapped = &program->has_been_mapped[(chunk->address - program->pool) / GRANULE];
    const uint32_t count = *has_been_mapped ? 1 : cards;
    *has_been_mapped = true;
    return count;
}

static void map(struct program *program, struct chunk *chunk)
{
    if (!(chunk->address = chunk->own ? chunk->own : pick_place(program, chunk)))
        return;
    MUST(gpu_map(chunk->address, chunk->size, chunk->physical));
    chunk->cards = cards_for_new_map(program, chunk);
    program->moves += chunk->tag && !chunk->own;
    if (!chunk->tag)
        write_marks(program, chunk);
    check_chunk(program, chunk);
}

/* Any granules of a chunk, at any granule. Older drivers drop the offset. */
static void map_part(struct program *program, const struct chunk *chunk)
{
    if (gpu.build < BUILD_26_27 || is_on_i915 || !chunk->tag)
        return;
    const size_t offset = pick(program, chunk->size / GRANULE) * GRANULE;
    const size_t size = (1 + pick(program, (chunk->size - offset) / GRANULE)) * GRANULE;
    const size_t lead = pick(program, LARGE_PAGE / GRANULE) * GRANULE;
    const size_t room = lead + chunk->size; /* fit wants it, on a card that i915 may be driving */
    char *range;
    MUST(gpu_reserve(room, &range));
    const char *address = range + lead + offset;
    MUST(zeVirtualMemMap(gpu.context, address, size, chunk->physical, offset,
                         ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE));
    check_marks(program, chunk, address, offset, size);
    MUST(zeVirtualMemUnmap(gpu.context, address, size));
    MUST(zeVirtualMemFree(gpu.context, range, room));
}

static struct span span_of(const struct chunk *chunk)
{
    return (struct span){chunk->address, chunk->address + chunk->size};
}

static struct span pick_span(struct program *program, const struct chunk *first)
{
    const struct chunk *last = &program->chunks[pick(program, CHUNKS)];
    while (last != first && (first->own || last->own || last->address < first->address))
        last += last < first ? 1 : -1;
    return (struct span){first->address, last->address + last->size};
}

static size_t span_size(struct span span)
{
    return (size_t)(span.end - span.start);
}

static bool span_holds(struct span span, const struct chunk *chunk)
{
    return chunk->address >= span.start && chunk->address < span.end;
}

/* With or without a fix, the driver keeps an unmapped object resident on i915: at address 0, where
 * a second one overlaps it, and even after it has been destroyed. */
static void evict_on_i915(const struct program *program, struct span span)
{
    for (const struct chunk *chunk = program->chunks; chunk < program->chunks + CHUNKS; chunk++)
        if (is_on_i915 && span_holds(span, chunk))
            MUST(zeContextEvictMemory(gpu.context, gpu.device, chunk->address, chunk->size));
}

static void unmap(struct program *program, struct span span)
{
    unsigned count = 0;
    evict_on_i915(program, span);
    MUST(zeVirtualMemUnmap(gpu.context, span.start, span_size(span)));
    for (struct chunk *chunk = program->chunks; chunk < program->chunks + CHUNKS; chunk++) {
        if (span_holds(span, chunk)) {
            chunk->address = NULL;
            count++;
        }
    }
    program->joint_unmaps += count > 1;
}

static bool needs_fit(const struct chunk *chunk)
{
    const uintptr_t address = gpu.build >= BUILD_26_27 ? (uintptr_t)chunk->address : 0;
    return (chunk->size | address) % gpu_page_size(chunk->size) != 0;
}

static void protect_for_a_while(struct program *program, const struct chunk *first)
{
    const struct span span = pick_span(program, first);
    uint64_t bytes = 0;
    bool any_needs_fit = false;
    unsigned count = 0;
    MUST(zeVirtualMemSetAccessAttribute(gpu.context, span.start, span_size(span),
                                        ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY));
    for (struct chunk *chunk = program->chunks; chunk < program->chunks + CHUNKS; chunk++) {
        if (span_holds(span, chunk)) {
            check_chunk(program, chunk);
            bytes += chunk->size;
            any_needs_fit |= needs_fit(chunk);
            count++;
        }
    }
    /* A released driver leaves the maps in an odd range alone, and so does fit if it may. */
    if (gpu.inspect && threads == 1 && gpu.build >= BUILD_26_01) {
        const uint64_t read_only = gpu_state().read_only_bytes;
        const bool may_be_left = !any_needs_fit && count > 1 && gpu.build != BUILD_NEXT;
        REQUIRE(read_only == bytes || (read_only == 0 && may_be_left));
    }
    MUST(zeVirtualMemSetAccessAttribute(gpu.context, span.start, span_size(span),
                                        ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE));
    program->joint_sets += count > 1;
}

static void check_range(struct program *program, const struct chunk *chunk)
{
    void *base;
    size_t size;
    MUST(zeMemGetAddressRange(gpu.context, chunk->address + pick(program, chunk->size), &base,
                              &size));
    REQUIRE(base == chunk->address && size == chunk->size);
    check_chunk(program, chunk);
}

/* The next use has to bring all of it back. */
static void evict_and_rewrite(struct program *program, struct chunk *chunk)
{
    MUST(zeContextEvictMemory(gpu.context, gpu.device, chunk->address, chunk->size));
    write_marks(program, chunk);
    check_chunk(program, chunk);
}

/* A handle is opened only on Intel's driver, and with one card. With two, that gives wrong bytes or
 * a crash, also with legal sizes and without zealign. */
static void share(struct program *program, const struct chunk *chunk)
{
    ze_ipc_mem_handle_t handle;
    void *opened;
    MUST(zeMemGetIpcHandle(gpu.context, chunk->address, &handle));
    if (gpu.inspect || cards > 1)
        return;
    MUST(zeMemOpenIpcHandle(gpu.context, gpu.device, handle, 0, &opened));
    check_marks(program, chunk, opened, 0, chunk->size);
    MUST(zeMemCloseIpcHandle(gpu.context, opened));
}

static void check_memory(struct program *program)
{
    uint64_t asked = 0;
    for (struct chunk *chunk = program->chunks; chunk < program->chunks + CHUNKS; chunk++)
        asked += chunk->size;
    const struct sim_state state = gpu_state();
    REQUIRE(state.physical_bytes == asked && !state.overlaps && !state.read_only_bytes);
}

static void use_mapped(struct program *program, struct chunk *chunk)
{
    const uint64_t choice = pick(program, 12);
    if (choice < 4)
        unmap(program, pick_span(program, chunk));
    else if (choice < 7 && !is_on_i915) /* there, each Set would need another Evict */
        protect_for_a_while(program, chunk);
    else if (choice < 8)
        evict_and_rewrite(program, chunk);
    else if (choice < 9)
        share(program, chunk);
    else
        check_range(program, chunk);
}

static void step(struct program *program)
{
    struct chunk *chunk = &program->chunks[pick(program, CHUNKS)];
    const uint64_t choice = pick(program, 6);
    if (!chunk->physical)
        create(program, chunk);
    else if (chunk->address)
        use_mapped(program, chunk);
    else if (choice == 0)
        destroy(chunk);
    else if (choice == 1)
        map_part(program, chunk);
    else
        map(program, chunk);
    if (gpu.inspect && threads == 1)
        check_memory(program);
}

/* Until then, a run has shown little. */
static bool has_met_hard_cases(const struct program *program)
{
    return program->moves && program->joint_unmaps && (program->joint_sets || is_on_i915);
}

static void *play(void *argument)
{
    struct program *program = argument;
    const ze_host_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    MUST(zeMemAllocHost(gpu.context, &desc, LARGEST, STRIDE, (void **)&program->staging));
    MUST(gpu_reserve(POOL, &program->pool));
    for (uint64_t done = 0; done < steps || !has_met_hard_cases(program); done++) {
        REQUIRE(done < 100 * steps);
        step(program);
    }
    for (struct chunk *chunk = program->chunks; chunk < program->chunks + CHUNKS; chunk++) {
        if (chunk->address)
            unmap(program, span_of(chunk));
        if (chunk->physical)
            destroy(chunk);
    }
    MUST(zeVirtualMemFree(gpu.context, program->pool, POOL));
    return NULL;
}

int main(int argc, char **argv)
{
    static struct program programs[8];
    pthread_t ids[COUNT_OF(programs)];
    REQUIRE(argc == 4);
    steps = strtoull(argv[2], NULL, 10);
    threads = min_u64(strtoull(argv[3], NULL, 10), COUNT_OF(programs));
    is_on_i915 = getenv("ON_I915") != NULL;
    gpu_open(0);
    ze_device_handle_t devices[CARDS];
    MUST(zeDeviceGet(gpu.driver, &cards, devices));
    for (size_t i = 0; i < threads; i++) {
        programs[i].seed = strtoull(argv[1], NULL, 10) + 1000 * i;
        for (uint32_t card = 0; card < cards; card++)
            programs[i].lists[card] = gpu_copy_engine(devices[card]);
        REQUIRE(pthread_create(&ids[i], NULL, play, &programs[i]) == 0);
    }
    for (size_t i = 0; i < threads; i++)
        REQUIRE(pthread_join(ids[i], NULL) == 0);
    const struct sim_state left = gpu.inspect ? gpu_state() : (struct sim_state){0};
    REQUIRE(!left.reservations && !left.physicals && !left.maps && !left.overlaps);
    return 0;
}
