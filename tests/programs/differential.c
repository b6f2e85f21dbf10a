/* differential FIRST_SEED SEEDS STEPS: random calls, right and wrong, with each result printed, so
 * that two drivers' outputs can be compared. Nothing printed depends on an address.
 *
 * Left out, because Intel's driver crashes or the kernel decides:
 *   - a map that overlaps another without starting at the same address
 *   - a map, or an access change on a map, that is longer than its physical object
 *   - any call after destroying or freeing what is still mapped (each run ends with both)
 *   - handles and addresses that have been given back, since the driver reuses them
 *   - before 26.27: a second map of an object, and addresses within 4 KiB
 *   - before 24.45: an exact Free, since the next reservation may get the whole of a larger range
 *   - sizes of 0 for host memory, and sizes beyond the card's memory or the address space */
#include "gpu.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    RANGES = 3,
    OBJECTS = 6,
    MAPS = 24
};

struct span {
    char *address;
    size_t size;
};

struct object {
    ze_physical_mem_handle_t physical;
    size_t size;
};

static struct span ranges[RANGES];
static struct object objects[OBJECTS];
static struct {
    struct span span;
    const struct object *object;
} maps[MAPS];
static uint64_t seed;

static uint64_t pick(uint64_t limit)
{
    return random_below(&seed, limit);
}

static size_t pick_amount(size_t limit)
{
    static const size_t units[] = {1000, 4 * KIB, 64 * KIB, 64 * KIB,
                                   MIB,  2 * MIB, 2 * MIB,  2 * MIB};
    const size_t unit = units[pick(COUNT_OF(units))];
    return pick((pick(4) ? limit : min_u64(limit, 2 * MIB)) / unit + 1) * unit;
}

static bool show(const char *verb, size_t first, size_t second, ze_result_t result)
{
    printf("%s %zu %zu %s\n", verb, first, second, result_word(result));
    return result == ZE_RESULT_SUCCESS;
}

static bool holds_a_map(const struct span *range, const struct object *object)
{
    for (size_t i = 0; i < MAPS; i++)
        if (maps[i].object &&
            (maps[i].object == object || (range && maps[i].span.address >= range->address &&
                                          maps[i].span.address < range->address + range->size)))
            return true;
    return false;
}

/* The driver itself says which maps remain, so that this is compared too. */
static void forget_unmapped(void)
{
    for (size_t i = 0; i < MAPS; i++) {
        void *base = NULL;
        if (!maps[i].object)
            continue;
        zeMemGetAddressRange(gpu.context, maps[i].span.address, &base, NULL);
        if (base != maps[i].span.address) {
            printf("map %zu is gone\n", i);
            maps[i].object = NULL;
            /* Intel's driver gives host memory's addresses back to the kernel, which would put
             * the next reservation on top of this one. */
            (void)mmap(maps[i].span.address, maps[i].span.size, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
        }
    }
}

/* Often an existing map; else anything that stays short of the next reservation. */
static struct span pick_span(const struct span *range, size_t likely_size)
{
    const size_t room = range->size + (gpu.build < BUILD_24_45 ? 0 : MIB); /* these lie close */
    const size_t index = pick(MAPS);
    size_t offset = pick_amount(room - 1);
    if (maps[index].object && maps[index].span.address >= range->address &&
        maps[index].span.address < range->address + range->size) {
        offset = (size_t)(maps[index].span.address - range->address);
        likely_size = maps[index].span.size;
    }
    offset -= gpu.build < BUILD_26_27 ? offset % CPU_PAGE_SIZE : 0;
    const size_t size = pick(3) ? likely_size : pick_amount(room);
    return (struct span){range->address + offset, min_u64(size, room - offset)};
}

static void try_map(const struct span *range, const struct object *object)
{
    const struct span span = pick_span(range, object->size);
    const size_t offset = pick(4) ? 0 : pick_amount(object->size);
    size_t slot = MAPS;
    for (size_t i = 0; i < MAPS; i++) {
        const struct span *other = &maps[i].span;
        if (!maps[i].object)
            slot = i;
        else if (other->address != span.address && other->address < span.address + span.size &&
                 span.address < other->address + other->size)
            return;
    }
    if (gpu.build < BUILD_26_27 && holds_a_map(NULL, object))
        return;
    if (slot == MAPS || (object->physical && !offset && span.size > object->size))
        return;
    const ze_memory_access_attribute_t access = pick(20) ? pick(3) : 9;
    printf("object %td at %td+%td: ", object - objects, range - ranges,
           span.address - range->address);
    if (show("map", span.size, offset,
             zeVirtualMemMap(gpu.context, span.address, span.size, object->physical, offset,
                             access))) {
        maps[slot].span = span;
        maps[slot].object = object;
    }
}

static void try_access(const struct span *range)
{
    const struct span span = pick_span(range, 2 * MIB);
    ze_memory_access_attribute_t access = 0;
    size_t extent = 0;
    const ze_result_t result =
        zeVirtualMemGetAccessAttribute(gpu.context, span.address, span.size, &access, &extent);
    printf("%td+%td: ", range - ranges, span.address - range->address);
    show("get", access, extent, result);
    for (size_t i = 0; i < MAPS; i++)
        if (maps[i].object && maps[i].span.address == span.address && span.size > maps[i].span.size)
            return;
    access = pick(4);
    show("set", span.size, access,
         zeVirtualMemSetAccessAttribute(gpu.context, span.address, span.size, access));
}

static void try_free(struct span *range)
{
    const size_t offset = pick(4) ? 0 : pick_amount(range->size - (range->size != 0));
    const size_t size = pick(2) ? range->size : pick_amount(range->size);
    const bool is_exact = !offset && size == range->size;
    if (is_exact && holds_a_map(range, NULL))
        return;
    if ((is_exact && gpu.build < BUILD_24_45) ||
        show("free", offset, size, zeVirtualMemFree(gpu.context, range->address + offset, size)))
        range->address = NULL;
}

static void create_or_destroy(struct object *object)
{
    const bool on_host = pick(3) == 0;
    if (!object->physical) {
        object->size = pick_amount(8 * MIB);
        if (object->size || !on_host)
            show("create", object->size, on_host,
                 gpu_create(object->size, on_host, &object->physical));
    } else if (!holds_a_map(NULL, object) && pick(3) == 0) {
        show("destroy", 0, 0, zePhysicalMemDestroy(gpu.context, object->physical));
        object->physical = NULL;
    }
}

static void step(void)
{
    struct span *range = &ranges[pick(RANGES)];
    struct object *object = &objects[pick(OBJECTS)];
    const uint64_t choice = pick(20);
    if (!range->address) {
        range->size = pick_amount(40 * MIB);
        show("reserve", range->size, gpu_page_size(range->size),
             gpu_reserve(range->size, &range->address));
    } else if (choice < 1) {
        try_free(range);
    } else if (choice < 5) {
        create_or_destroy(object);
    } else if (choice < 13) {
        try_map(range, object);
    } else if (choice < 18) {
        const struct span span = pick_span(range, 8 * MIB);
        show("unmap", (size_t)(span.address - range->address), span.size,
             zeVirtualMemUnmap(gpu.context, span.address, span.size));
    } else {
        try_access(range);
    }
    forget_unmapped();
}

static void end_while_mapped(void)
{
    char *address;
    ze_physical_mem_handle_t physical;
    MUST(gpu_reserve(2 * MIB, &address));
    MUST(gpu_create(2 * MIB, false, &physical));
    MUST(gpu_map(address, 2 * MIB, physical));
    show("destroy while mapped", 0, 0, zePhysicalMemDestroy(gpu.context, physical));
    show("free while mapped", 0, 0, zeVirtualMemFree(gpu.context, address, 2 * MIB));
    show("free again", 0, 0, zeVirtualMemFree(gpu.context, address, 2 * MIB));
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 4);
    gpu_open(0);
    const uint64_t first = strtoull(argv[1], NULL, 10);
    for (uint64_t number = first; number < first + strtoull(argv[2], NULL, 10); number++) {
        printf("seed %" PRIu64 "\n", seed = number);
        for (uint64_t left = strtoull(argv[3], NULL, 10); left; left--) {
            /* So that a library that is watching logs each finding in full. */
            setenv("PYTEST_CURRENT_TEST",
                   (char[]){(char)('a' + seed % 26), (char)('a' + left % 26), '\0'}, 1);
            step();
        }
    }
    end_while_mapped();
    (void)fflush(stdout);
    _Exit(0);
}
