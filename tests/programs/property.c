/* property FIRST_SEED SEEDS STEPS: random calls on the simulator, under the library, against a
 * plain model of the driver and the fix. ZEALIGN_FIX and ZEALIGN_SIM must be set.
 *
 * The caller makes no mistake but the one in question: it rounds to the 1-byte answer, or to
 * 64 KiB without asking. After every step the result must be the model's, no buffer's bytes may
 * have changed, and the driver must hold exactly what the model holds. Under fit the model is a
 * driver that has only small pages. */
#include "gpu.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SLOTS = 10,
    RANGES = 4,
    SMALL = 64 * KIB,
    LARGE = 2 * MIB
};

struct range {
    char *address; /* NULL when there is none */
    size_t size, sent;
};

/* A physical object, and where the whole of it is mapped. */
struct buffer {
    ze_physical_mem_handle_t physical;
    size_t size, sent;
    char *address;
    const struct range *range;
    bool is_read_only;
    uint64_t tag; /* 0 until it has been marked */
};

static struct range ranges[RANGES];
static struct buffer buffers[SLOTS];
static uint64_t seed;
static uint64_t grown_maps, odd_maps, padding_refusals, joint_unmaps;
static bool grows, is_switched, checks_ranges, reserves_freely, limits_waste;
static struct sim_state before;

static uint64_t pick(uint64_t limit)
{
    return random_below(&seed, limit);
}

static size_t released_page_for(size_t size)
{
    const size_t rounded = round_up(size, LARGE);
    const bool wastes_too_much = limits_waste && 10 * (rounded - size) > rounded;
    return size >= LARGE && !wastes_too_much ? LARGE : SMALL;
}

static bool is_legal_as_released(size_t size)
{
    const size_t page = released_page_for(size);
    return size >= page && (is_multiple(size, page) || (gpu.build < BUILD_24_45 && !(size & page)));
}

static size_t page_for(size_t size)
{
    return is_switched ? SMALL : released_page_for(size);
}

static bool is_legal(size_t size)
{
    return is_legal_as_released(size) || (is_switched && is_multiple(size, SMALL));
}

static size_t sent_for(size_t size)
{
    return grows && !is_legal(size) && size % SMALL == 0 ? round_up(size, page_for(size)) : size;
}

static size_t pick_size(size_t largest)
{
    const size_t wanted = 1 + pick(pick(3) ? largest : LARGE);
    const size_t units[] = {gpu_page_size(1), gpu_page_size(1), SMALL, SMALL, MIB, LARGE, 4 * KIB};
    /* What fit sends for the sizes that only the rounding bug lets through is not modelled. */
    const bool takes_cpu_pages = !is_switched || reserves_freely;
    return round_up(wanted, units[pick(COUNT_OF(units) - !takes_cpu_pages)]);
}

/* Without grow, the driver gets the caller's call and nothing else. */
static bool expect(ze_result_t result, bool should_pass, const char *address, size_t size)
{
    REQUIRE(errno == EDOM);
    REQUIRE((result == ZE_RESULT_SUCCESS) == should_pass);
    const struct sim_state now = gpu_state();
    REQUIRE(grows || (now.calls == before.calls + 1 && now.last_address == (uintptr_t)address &&
                      now.last_size == size));
    before = now;
    return should_pass;
}

static void reserve_or_free(struct range *range)
{
    if (!range->address) {
        const size_t size = pick_size(24 * MIB);
        *range = (struct range){NULL, size, sent_for(size)};
        expect(gpu_reserve(size, &range->address), reserves_freely || is_legal(range->sent), NULL,
               size);
        return;
    }
    for (const struct buffer *buffer = buffers; buffer < buffers + SLOTS; buffer++)
        if (buffer->range == range)
            return;
    expect(zeVirtualMemFree(gpu.context, range->address, range->size), true, range->address,
           range->size);
    range->address = NULL;
}

static void create_or_destroy(struct buffer *buffer)
{
    if (!buffer->physical) {
        const size_t size = pick_size(7 * MIB);
        *buffer = (struct buffer){.size = size, .sent = sent_for(size)};
        expect(gpu_create(size, false, &buffer->physical), is_legal(buffer->sent), NULL, size);
    } else if (!buffer->address) {
        expect(zePhysicalMemDestroy(gpu.context, buffer->physical), true, NULL, 0);
        buffer->physical = NULL;
    }
}

static bool meet(const char *a, size_t a_size, const char *b, size_t b_size)
{
    return a < b + b_size && b < a + a_size;
}

/* Often right behind another map, where padding lies. */
static char *pick_place(const struct range *range, size_t size)
{
    const struct buffer *neighbour = &buffers[pick(SLOTS)];
    const size_t unit = pick(3) ? LARGE : SMALL;
    size_t offset = pick(range->size / unit + 1) * unit;
    if (neighbour->range == range)
        offset = (size_t)(neighbour->address - range->address) + neighbour->size;
    else if (pick(4) == 0 && size <= range->size)
        offset = (range->size - size) / SMALL * SMALL;
    return offset + size <= range->size ? range->address + offset : NULL;
}

static void visit_marks(const struct buffer *buffer, bool write)
{
    for (size_t offset = 0; offset < buffer->size; offset += SMALL) {
        uint64_t *mark = (uint64_t *)(void *)(buffer->address + offset);
        if (write)
            *mark = buffer->tag + offset;
        REQUIRE(*mark == buffer->tag + offset);
    }
}

static void map(struct buffer *buffer, const struct range *range)
{
    char *address = buffer->physical && !buffer->address && range->address
                        ? pick_place(range, buffer->size)
                        : NULL;
    bool collides = false;
    for (const struct buffer *other = buffers; address && other < buffers + SLOTS; other++) {
        if (other->address && meet(address, buffer->size, other->address, other->size))
            return;
        collides |= other->address && meet(address, buffer->sent, other->address, other->sent);
    }
    if (!address)
        return;
    const bool fits = address + buffer->sent <= range->address + range->sent &&
                      (!checks_ranges || (uintptr_t)address % page_for(buffer->sent) == 0);
    padding_refusals += collides;
    if (!expect(gpu_map(address, buffer->size, buffer->physical), fits && !collides, address,
                buffer->size))
        return;
    grown_maps += buffer->sent > buffer->size;
    odd_maps += buffer->size > LARGE && buffer->size % LARGE && (uintptr_t)address % LARGE;
    buffer->address = address;
    buffer->range = range;
    buffer->is_read_only = false;
    if (!buffer->tag) {
        buffer->tag = seed | 1;
        visit_marks(buffer, true);
    }
}

/* From the start of one map to the end of another, or of the same. */
static void unmap(const struct buffer *first, const struct buffer *last)
{
    if (!first->address)
        return;
    if (last->range != first->range || last->address < first->address)
        last = first;
    char *start = first->address;
    const size_t size = (size_t)(last->address - start) + last->size;
    bool by_pieces = grows && size % SMALL == 0 && (uintptr_t)start % SMALL == 0;
    for (const struct buffer *buffer = buffers; buffer < buffers + SLOTS; buffer++)
        by_pieces |= gpu.build < BUILD_25_31 && buffer->sent > buffer->size && buffer->address &&
                     meet(buffer->address, 1, start, size);
    const bool passes =
        by_pieces || gpu.build < BUILD_25_31 ||
        (is_legal(size) && (!checks_ranges || (uintptr_t)start % page_for(size) == 0));
    if (!expect(zeVirtualMemUnmap(gpu.context, start, size), passes, start, size))
        return;
    joint_unmaps += last != first;
    const size_t reach =
        by_pieces || checks_ranges ? size : 1; /* old drivers: the first map only */
    for (struct buffer *buffer = buffers; buffer < buffers + SLOTS; buffer++) {
        if (buffer->address && meet(buffer->address, 1, start, reach)) {
            buffer->address = NULL;
            buffer->range = NULL;
        }
    }
}

static void change_access(struct buffer *buffer)
{
    if (!buffer->address)
        return;
    ze_memory_access_attribute_t access;
    size_t extent;
    expect(zeVirtualMemGetAccessAttribute(gpu.context, buffer->address, buffer->size, &access,
                                          &extent),
           true, buffer->address, buffer->size);
    const size_t size = buffer->range->size; /* what the rounding bug lets through is rounded */
    size_t run = 0;
    for (size_t i = 0; i < (size_t)SLOTS * SLOTS; i++) {
        const struct buffer *next = &buffers[i % SLOTS];
        run += next->address == buffer->address + run && next->range == buffer->range &&
                       next->is_read_only == buffer->is_read_only
                   ? next->size
                   : 0;
    }
    /* A run that fills the reservation cannot be told from a released driver's answer. */
    run = extent == size && buffer->address == buffer->range->address ? size : run;
    const bool is_rounded = !reserves_freely && is_legal_as_released(size);
    REQUIRE(extent == (gpu.build == BUILD_NEXT ? run
                       : is_rounded            ? round_up(size, released_page_for(size))
                                               : size));
    buffer->is_read_only = access != ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY;
    const uint64_t rebinds = before.rebinds;
    access = access == ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY ? ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE
                                                           : ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY;
    expect(zeVirtualMemSetAccessAttribute(gpu.context, buffer->address, buffer->size, access), true,
           buffer->address, buffer->size);
    REQUIRE(before.rebinds == rebinds + (gpu.build >= BUILD_26_01));
}

static void check_driver_against_model(void)
{
    struct sim_state model = {0};
    for (const struct range *range = ranges; range < ranges + RANGES; range++)
        model.reservations += range->address != NULL;
    for (const struct buffer *buffer = buffers; buffer < buffers + SLOTS; buffer++) {
        model.physicals += buffer->physical != NULL;
        model.physical_bytes += buffer->physical ? buffer->sent : 0;
        model.maps += buffer->address != NULL;
        if (buffer->address)
            visit_marks(buffer, false);
    }
    REQUIRE(before.overlaps == 0 && before.reservations == model.reservations);
    REQUIRE(before.physicals == model.physicals && before.maps == model.maps);
    REQUIRE(before.physical_bytes == model.physical_bytes);
}

static void step(void)
{
    struct buffer *buffer = &buffers[pick(SLOTS)];
    struct range *range = &ranges[pick(RANGES)];
    const uint64_t choice = pick(20);
    errno = EDOM;
    if (choice < 1)
        reserve_or_free(range);
    else if (choice < 4)
        create_or_destroy(buffer);
    else if (choice < 16)
        map(buffer, range);
    else if (choice < 19)
        unmap(buffer, &buffers[pick(SLOTS)]);
    else
        change_access(buffer);
    check_driver_against_model();
}

static void release_everything(void)
{
    errno = EDOM;
    for (struct buffer *buffer = buffers; buffer < buffers + SLOTS; buffer++) {
        unmap(buffer, buffer);
        if (buffer->physical)
            create_or_destroy(buffer);
    }
    for (struct range *range = ranges; range < ranges + RANGES; range++)
        if (range->address)
            reserve_or_free(range);
    REQUIRE(!before.reservations && !before.physicals && !before.maps);
}

int main(int argc, char **argv)
{
    const char *fix = getenv("ZEALIGN_FIX");
    const char *name = getenv("ZEALIGN_SIM");
    REQUIRE(argc == 4 && fix && name);
    is_switched = strcmp(fix, "fit") == 0;
    grows = is_switched || strcmp(fix, "grow") == 0 || strcmp(fix, "auto") == 0;
    gpu_open(0);
    checks_ranges = gpu.build >= BUILD_26_27;
    reserves_freely = gpu.build >= BUILD_24_45;
    limits_waste = strcmp(name, "wsl") == 0;

    const uint64_t first = strtoull(argv[1], NULL, 10);
    for (uint64_t number = first; number < first + strtoull(argv[2], NULL, 10); number++) {
        printf("seed %" PRIu64 "\n", number);
        seed = number;
        for (uint64_t left = strtoull(argv[3], NULL, 10); left; left--)
            step();
        release_everything();
    }
    /* A run that never reached the hard cases has shown nothing. Under WSL2 padding is rare. */
    REQUIRE(joint_unmaps);
    if (is_switched)
        REQUIRE(odd_maps);
    else if (grows)
        REQUIRE(grown_maps && (padding_refusals || limits_waste));
    return 0;
}
