/* accepted SEED STEPS: tries random calls, and prints those that the driver accepted as a script
 * for `play`. That script is a program which meets no refusal, however odd its sizes. */
#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    RANGES = 3,
    OBJECTS = 10
};

static struct range {
    char *address;
    size_t size;
} ranges[RANGES];

static struct object {
    ze_physical_mem_handle_t physical;
    size_t size, offset;
    const struct range *range; /* that it is mapped in, if any */
} objects[OBJECTS];

static uint64_t seed;
static bool moves_bytes;

#define RANGE(range) ((int)('R' + ((range)-ranges)))
#define OBJECT(object) ((int)('a' + ((object)-objects)))

static uint64_t pick(uint64_t limit)
{
    return random_below(&seed, limit);
}

static size_t pick_size(size_t largest)
{
    static const size_t units[] = {4 * KIB, 64 * KIB, 64 * KIB, MIB, 2 * MIB};
    const size_t size =
        round_up(1 + pick(pick(3) ? largest : 2 * MIB), units[pick(COUNT_OF(units))]);
    /* Before 24.45 a large size may pass that no page allows. fit has to pad such a one. */
    return gpu.build < BUILD_24_45 && size > LARGE_PAGE ? round_up(size, SMALL_PAGE) : size;
}

static bool passed(ze_result_t result)
{
    return result == ZE_RESULT_SUCCESS;
}

static void unmap(struct object *object)
{
    MUST(zeVirtualMemUnmap(gpu.context, object->range->address + object->offset, object->size));
    printf("unmap %c+%zu %zu;", RANGE(object->range), object->offset, object->size);
    object->range = NULL;
}

/* Drivers differ in which maps a range takes, so each is then unmapped by itself too. */
static void empty_and_free(struct range *range)
{
    if (passed(zeVirtualMemUnmap(gpu.context, range->address, range->size)))
        printf("unmap %c %zu;", RANGE(range), range->size);
    for (struct object *object = objects; object < objects + OBJECTS; object++)
        if (object->range == range)
            unmap(object);
    MUST(zeVirtualMemFree(gpu.context, range->address, range->size));
    printf("free %c %zu;", RANGE(range), range->size);
    range->address = NULL;
}

/* Often right behind another map, where padding would lie. */
static void map(struct object *object, const struct range *range)
{
    const struct object *neighbour = &objects[pick(OBJECTS)];
    const size_t offset = neighbour->range == range ? neighbour->offset + neighbour->size
                                                    : pick(2) * pick(range->size / MIB + 1) * MIB;
    for (const struct object *other = objects; other < objects + OBJECTS; other++)
        if (other->range == range && other->offset < offset + object->size &&
            offset < other->offset + other->size)
            return;
    if (offset + object->size > range->size ||
        !passed(gpu_map(range->address + offset, object->size, object->physical)))
        return;
    printf("map %c+%zu %zu %c;", RANGE(range), offset, object->size, OBJECT(object));
    object->range = range;
    object->offset = offset;
    if (moves_bytes)
        printf("see %c+%zu;put %c+%zu %c;", RANGE(range), offset, RANGE(range), offset,
               OBJECT(object));
}

/* The second 2 MiB of an object. Older drivers drop the offset. */
static void map_part(const struct object *object)
{
    if (gpu.build >= BUILD_26_27 && object->size >= 4 * MIB)
        printf("reserve Z 2M;map Z 2M %c 2M;see Z;put Z z;unmap Z 2M;free Z 2M;", OBJECT(object));
}

/* Drivers lose maps in a Set over several, so the whole range is then given up. */
static void set_and_free(struct range *range)
{
    const size_t size = range->size / (2 * MIB) * 2 * MIB;
    if (size) {
        MUST(zeVirtualMemSetAccessAttribute(gpu.context, range->address, size,
                                            ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY));
        MUST(zeVirtualMemUnmap(gpu.context, range->address, size));
        printf("set %c %zu 2;unmap %c %zu;", RANGE(range), size, RANGE(range), size);
    }
    empty_and_free(range);
}

static void print_reserve(const struct range *range)
{
    printf("reserve %c %zu;query %zu;", RANGE(range), range->size, range->size);
    if (gpu_page_size(range->size) >= LARGE_PAGE)
        printf("misalignment %c;", RANGE(range));
}

/* A smaller one may come from a pool, at any address. */
static void allocate(void)
{
    const size_t size = pick_size(9 * MIB);
    printf("hold device %zu;", size);
    if (gpu_page_size(round_up(size, SMALL_PAGE)) >= LARGE_PAGE && size > 2 * LARGE_PAGE)
        printf("misalignment held;");
    printf("range held;%s", pick(2) ? "release;" : "");
}

static void step(struct range *range, struct object *object)
{
    const uint64_t choice = pick(40);
    if (!range->address) {
        if (passed(gpu_reserve(range->size = pick_size(30 * MIB), &range->address)))
            print_reserve(range);
    } else if (!object->physical) {
        if (passed(gpu_create(object->size = pick_size(9 * MIB), false, &object->physical)))
            printf("create %c %zu;", OBJECT(object), object->size);
    } else if (choice == 0) {
        empty_and_free(range);
    } else if (choice == 1) {
        set_and_free(range);
    } else if (choice == 2) {
        allocate();
    } else if (object->range && choice < 10) {
        unmap(object);
    } else if (object->range && choice < 20) {
        for (int access = 2; access; access--)
            printf("set %c+%zu %zu %d;", RANGE(object->range), object->offset, object->size,
                   access);
        if (moves_bytes)
            printf("see %c+%zu;", RANGE(object->range), object->offset);
        printf("range %c+%zu;", RANGE(object->range), object->offset);
    } else if (object->range) {
        printf("get %c+%zu %zu;", RANGE(object->range), object->offset, object->size);
    } else if (choice < 10) {
        MUST(zePhysicalMemDestroy(gpu.context, object->physical));
        printf("destroy %c;%s", OBJECT(object), gpu.inspect ? "state;" : "");
        object->physical = NULL;
    } else if (choice < 13) {
        map_part(object);
    } else {
        map(object, range);
    }
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    moves_bytes = !getenv("MOVES_NO_BYTES");
    gpu_open(0);
    seed = strtoull(argv[1], NULL, 10);
    for (uint64_t left = strtoull(argv[2], NULL, 10); left; left--) {
        struct range *range = &ranges[pick(RANGES)];
        step(range, &objects[pick(OBJECTS)]);
    }
    return 0;
}
