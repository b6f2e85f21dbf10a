/* What the self-test's processes ask of the driver. */
#include "cli/exercises.h"

#include "base/memory.h"
#include "base/script.h"
#include "cli/level_zero.h"
#include "common/driver/releases.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    MOST_HELD = 64 << 20,
    LARGEST_CHUNK = 8 << 20,
    TIMED_CHUNK = 128 << 20,
    TIMED_COPIES = 5
};

static struct gpu *gpus, *gpu;
static size_t gpu_count;
static ze_device_handle_t device;
static ze_context_handle_t context;

static struct label word_for(ze_result_t result)
{
    static const char prefix[] = "ZE_RESULT_ERROR_";
    const struct label name = result_label(result);
    return label_of("%s",
                    result ? name.chars + starts_with(name.chars, prefix) * strlen(prefix) : "ok");
}

static void require(ze_result_t result)
{
    if (result == ZE_RESULT_SUCCESS)
        return;
    (void)fputs(word_for(result).chars, stdout);
    _Exit(EXIT_SUCCESS);
}

bool exercise_open(unsigned index)
{
    level_zero_open_loader();
    gpu_count = level_zero_list(&gpus);
    for (gpu = gpus; gpu < gpus + gpu_count; gpu++) {
        if (!gpu->is_sub_device && index-- == 0) {
            require(level_zero_context(gpu, &context));
            device = gpu->handle;
            return true;
        }
    }
    return false;
}

void exercise_describe(const char *title)
{
    printf("%u %s %s: %s", driver_build(gpu->driver_version), title, gpu->position.chars,
           gpu->properties.name);
}

static ze_result_t map(const char *address, size_t size, ze_physical_mem_handle_t physical)
{
    return ZE(zeVirtualMemMap)(context, address, size, physical, 0,
                               ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE);
}

/* On the copy engine, where the device has one. */
static ze_command_list_handle_t open_list(ze_device_handle_t owner)
{
    ze_command_queue_group_properties_t groups[8] = {0};
    ze_command_queue_desc_t queue = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                     .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
    uint32_t count = COUNT_OF(groups);
    ze_command_list_handle_t list;
    require(ZE(zeDeviceGetCommandQueueGroupProperties)(owner, &count, groups));
    while (queue.ordinal + 1 < count &&
           (groups[queue.ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE))
        queue.ordinal++;
    require(ZE(zeCommandListCreateImmediate)(context, owner, &queue, &list));
    return list;
}

static void copy(ze_command_list_handle_t list, void *target, const void *source, size_t size)
{
    require(ZE(zeCommandListAppendMemoryCopy)(list, target, source, size, NULL, 0, NULL));
}

static bool can_reach_device(const struct gpu *other)
{
    ze_bool_t can_access = false;
    if (other->driver == gpu->driver && !other->is_sub_device)
        require(ZE(zeDeviceCanAccessPeer)(other->handle, device, &can_access));
    return can_access;
}

/* The next card that can reach this one, with which it then shares the context; NULL if none. */
static ze_device_handle_t join_peer(void)
{
    for (size_t distance = 1; distance < gpu_count; distance++) {
        const struct gpu *other = &gpus[((size_t)(gpu - gpus) + distance) % gpu_count];
        if (!can_reach_device(other))
            continue;
        const ze_context_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
        ze_device_handle_t both[] = {device, other->handle};
        require(ZE(zeContextCreateEx)(gpu->driver, &desc, COUNT_OF(both), both, &context));
        return other->handle;
    }
    return NULL;
}

struct chunk {
    size_t size;
    char *address;
    ze_physical_mem_handle_t physical;
};

static void back(struct chunk *chunk)
{
    ze_physical_mem_desc_t desc = {ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC, .size = chunk->size};
    require(ZE(zePhysicalMemCreate)(context, device, &desc, &chunk->physical));
    require(map(chunk->address, chunk->size, chunk->physical));
}

/* Each word holds its own address. `words` is host memory for the copy. */
static void write_chunk(ze_command_list_handle_t list, const struct chunk *chunk, uint64_t *words)
{
    for (size_t i = 0; i < chunk->size / sizeof *words; i++)
        words[i] = (uintptr_t)chunk->address + i * sizeof *words;
    copy(list, chunk->address, words, chunk->size);
}

static bool chunk_is_right(ze_command_list_handle_t list, const struct chunk *chunk,
                           uint64_t *words)
{
    bool is_right = true;
    copy(list, memset(words, 0, chunk->size), chunk->address, chunk->size);
    for (size_t i = 0; i < chunk->size / sizeof *words; i++)
        is_right &= words[i] == (uintptr_t)chunk->address + i * sizeof *words;
    return is_right;
}

/* Each chunk is written in one copy, mapped anew, and read in one copy. */
void exercise_chunks(const char *layout)
{
    struct chunk chunks[] = {
        {.size = 300000}, {.size = 7600000}, {.size = 2 << 20}, {.size = 3900000}};
    const struct chunk *end = chunks + COUNT_OF(chunks);
    const bool packs = strcmp(layout, "own") != 0;
    ze_device_handle_t writer = strcmp(layout, "peer") == 0 ? join_peer() : device;
    if (!writer) {
        (void)fputs(NO_PEER, stdout);
        return;
    }
    ze_command_list_handle_t own_list = open_list(device);
    ze_command_list_handle_t writers_list = writer == device ? own_list : open_list(writer);
    size_t granule;
    uint64_t *words;
    char *next = NULL;
    require(ZE(zeMemAllocHost)(
        context, &(ze_host_mem_alloc_desc_t){.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC},
        LARGEST_CHUNK, 0, (void **)&words));
    require(ZE(zeVirtualMemQueryPageSize)(context, device, 1, &granule));
    for (struct chunk *chunk = chunks; chunk < end; next += chunk++->size) {
        chunk->size = min_u64(round_up(chunk->size, granule), LARGEST_CHUNK);
        if (!packs || !next)
            require(ZE(zeVirtualMemReserve)(context, NULL, packs ? MOST_HELD : chunk->size,
                                            (void **)&next));
        chunk->address = next;
        back(chunk);
        write_chunk(writers_list, chunk, words);
    }
    bool is_right = true;
    for (const struct chunk *chunk = chunks; chunk < end; chunk++) {
        is_right &= chunk_is_right(writers_list, chunk, words);
        require(ZE(zeVirtualMemUnmap)(context, chunk->address, chunk->size));
        require(map(chunk->address, chunk->size, chunk->physical));
        is_right &= chunk_is_right(own_list, chunk, words);
    }
    (void)fputs(is_right ? RIGHT_BYTES : WRONG_BYTES, stdout);
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* The best of several copies: the first pays for its pages, and other work only ever adds time. */
void exercise_speed(const char *layout)
{
    size_t shift = 0;
    char *pool;
    if (strcmp(layout, "odd") == 0)
        require(ZE(zeVirtualMemQueryPageSize)(context, device, 1, &shift));
    require(ZE(zeVirtualMemReserve)(context, NULL, (size_t)3 * TIMED_CHUNK, (void **)&pool));
    struct chunk source = {.size = TIMED_CHUNK - 2 * shift, .address = pool + shift};
    struct chunk target = {.size = source.size, .address = source.address + source.size};
    back(&source);
    back(&target);

    ze_command_list_handle_t list = open_list(device);
    double best = 0;
    for (int i = 0; i < TIMED_COPIES; i++) {
        const double start = seconds_now();
        copy(list, target.address, source.address, source.size);
        const double speed = (double)source.size / (seconds_now() - start);
        best = speed > best ? speed : best;
    }
    printf("%.1f GiB/s", best / (1 << 30));
}

/* A large Create is in a script to be refused. Where it fits its page, it is taken to pass, so that
 * the self-test needs little memory. */
static bool is_spared(char *const *words)
{
    const size_t size = strcmp(words[0], "create") == 0 ? script_size(words[2]) : 0;
    size_t page = 0;
    return size > MOST_HELD && !ZE(zeVirtualMemQueryPageSize)(context, device, size, &page) &&
           is_multiple(size, page);
}

void exercise_script(const char *script)
{
    const struct script_target target = SCRIPT_TARGET(level_zero, context, device);
    AUTO_FREE char *copy = must_copy(script);
    char *words[SCRIPT_WORDS];
    for (char *rest = copy; script_next_step(&rest, words);) {
        ze_result_t result = ZE_RESULT_SUCCESS;
        size_t answer = 0;
        const bool is_call =
            words[0] && (is_spared(words) || script_call(&target, words, &result, &answer));
        printf("%s%s",
               answer    ? LABEL("%zu", answer)
               : is_call ? word_for(result).chars
                         : "",
               rest ? ", " : "");
    }
}
