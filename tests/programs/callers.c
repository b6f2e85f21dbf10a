/* callers NAME [GRANULARITY]: uses virtual memory in the pattern of one real caller, and prints the
 * outcome. With GRANULARITY it is that caller with its source mended as a finding advises: each
 * chunk of that size or more has its size and its address rounded to it.
 * On the simulator each marks its memory, and checks the marks after remapping. */
#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct buffer {
    char *address;
    size_t size;
    ze_physical_mem_handle_t physical;
};

static size_t mended_granularity;

/* `value` is the size or the offset of a chunk of `size`. */
static size_t mended(size_t value, size_t size)
{
    return mended_granularity && size >= mended_granularity ? round_up(value, mended_granularity)
                                                            : value;
}

static size_t chunk_size(size_t wanted, size_t granule)
{
    const size_t size = round_up(wanted, granule);
    return mended(size, size);
}

static void finish(const char *outcome)
{
    puts(outcome);
    exit(0);
}

static void attempt(ze_result_t result)
{
    if (result != ZE_RESULT_SUCCESS)
        finish("refused");
}

/* Through commands, since the host cannot reach every device address. */
static void copy(void *target, const void *source)
{
    static ze_command_list_handle_t list;
    const ze_command_queue_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                          .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
    if (!list)
        MUST(zeCommandListCreateImmediate(gpu.context, gpu.device, &desc, &list));
    MUST(zeCommandListAppendMemoryCopy(list, target, source, sizeof(uint64_t), NULL, 0, NULL));
}

static void visit_marks(const struct buffer *buffer, uint64_t tag, bool write)
{
    const size_t last = buffer->size - sizeof tag;
    for (size_t i = 0; gpu.inspect && i <= 4; i++) {
        const size_t offset = last * i / 4;
        uint64_t mark = tag << 40 | offset;
        copy(write ? buffer->address + offset : (char *)&mark,
             write ? (char *)&mark : buffer->address + offset);
        REQUIRE(mark == (tag << 40 | offset));
    }
}

static void back(struct buffer *buffer, uint64_t tag)
{
    attempt(gpu_create(buffer->size, false, &buffer->physical));
    attempt(gpu_map(buffer->address, buffer->size, buffer->physical));
    visit_marks(buffer, tag, true);
}

static void remap_and_check(const struct buffer *buffer, uint64_t tag)
{
    MUST(zeVirtualMemUnmap(gpu.context, buffer->address, buffer->size));
    MUST(gpu_map(buffer->address, buffer->size, buffer->physical));
    visit_marks(buffer, tag, false);
}

static void unback(const struct buffer *buffer, uint64_t tag)
{
    remap_and_check(buffer, tag);
    MUST(zeVirtualMemUnmap(gpu.context, buffer->address, buffer->size));
    MUST(zePhysicalMemDestroy(gpu.context, buffer->physical));
}

/* Each buffer has a reservation of its own, which outlives what backs it. */
static void back_twice(const size_t *sizes, size_t count, bool asks)
{
    struct buffer buffers[8];
    for (size_t i = 0; i < count; i++) {
        buffers[i].size = chunk_size(sizes[i], asks ? gpu_page_size(1) : 1);
        attempt(gpu_reserve(buffers[i].size, &buffers[i].address));
    }
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < count; i++)
            back(&buffers[i], i);
        for (size_t i = 0; i < count; i++)
            unback(&buffers[i], i);
    }
    for (size_t i = 0; i < count; i++)
        MUST(zeVirtualMemFree(gpu.context, buffers[i].address, buffers[i].size));
}

static void graph_pool(void)
{
    back_twice((const size_t[]){1, 131, 10071, 1007177, 191439360}, 5, true);
}

static void sleep_mode(void)
{
    back_twice((const size_t[]){5 * MIB, 64 * KIB, 131 * MIB + 64 * KIB}, 3, false);
}

static void multiplying(void)
{
    const size_t answer = gpu_page_size(1);
    back_twice((const size_t[]){answer, 44 * answer, 59 * answer}, 3, false);
}

static void ignoring(void)
{
    gpu_page_size(1);
    back_twice((const size_t[]){64 * KIB, 191496192}, 2, false);
}

enum {
    CHUNKS = 4
};

static void packed_pool(size_t least_granularity, const size_t *sizes)
{
    size_t granularity;
    ze_context_handle_t temporary = gpu_new_context();
    MUST(zeVirtualMemQueryPageSize(temporary, gpu.device, 1, &granularity));
    MUST(zeContextDestroy(temporary));
    granularity = max_u64(granularity, least_granularity);

    struct buffer chunks[CHUNKS];
    char *pool = NULL;
    for (size_t i = 0, used = 0; i < CHUNKS; used += chunks[i++].size) {
        chunks[i].size = chunk_size(sizes[i], granularity);
        used = mended(used, chunks[i].size);
        attempt(gpu_create(chunks[i].size, false, &chunks[i].physical));
        if (!pool)
            attempt(gpu_reserve(32 * GIB, &pool));
        chunks[i].address = pool + used;
        attempt(gpu_map(chunks[i].address, chunks[i].size, chunks[i].physical));
        visit_marks(&chunks[i], i, true);
    }
    for (size_t i = 0; i < CHUNKS; i++)
        unback(&chunks[i], i);
    MUST(zeVirtualMemFree(gpu.context, pool, 32 * GIB));
}

static const size_t llama_sizes[CHUNKS] = {5000000, 100000, 3000000, 70000000};

static void llama(void)
{
    packed_pool(2 * MIB, llama_sizes);
}

static void llama_trusting(void)
{
    packed_pool(0, llama_sizes);
}

/* The small chunk misplaces the large one, even if that is rounded. */
static void small_first(void)
{
    packed_pool(0, (const size_t[CHUNKS]){1000000, 2450000, 100000, 3900000});
}

/* Ranges of any number of granules, at any granule of one reservation. */
static void kv_cache(void)
{
    static const size_t granules[] = {3, 40, 32, 55, 1, 97}; /* by address */
    static const size_t order[] = {1, 0, 2, 4, 5, 3};
    const size_t granule = gpu_page_size(1);
    struct buffer ranges[COUNT_OF(granules)];
    char *cache;
    attempt(gpu_reserve(512 * granule, &cache));
    for (size_t i = 0, used = 0; i < COUNT_OF(ranges); used += ranges[i++].size) {
        const size_t size = chunk_size(granules[i] * granule, granule);
        used = mended(used, size);
        ranges[i] = (struct buffer){cache + used, size, NULL};
    }
    for (size_t i = 0; i < COUNT_OF(order); i++)
        back(&ranges[order[i]], order[i]);
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        unback(&ranges[i], i);
    MUST(zeVirtualMemFree(gpu.context, cache, 512 * granule));
}

static void segments_of(size_t size, size_t count)
{
    char *pool;
    struct buffer *pieces = calloc(count, sizeof *pieces);
    REQUIRE(pieces && size % gpu_page_size(size) == 0);
    attempt(gpu_reserve(2 * count * size, &pool));
    for (size_t i = 0; i < count; i++) {
        pieces[i] = (struct buffer){pool + i * size, size, NULL};
        back(&pieces[i], i);
    }
    for (size_t i = 0; i < count; i += 3)
        unback(&pieces[i], i);
    for (size_t i = 0; i < count; i += 3)
        back(&pieces[i], i);
    for (size_t i = 0; i < count; i++)
        unback(&pieces[i], i);
    MUST(zeVirtualMemFree(gpu.context, pool, 2 * count * size));
    free(pieces);
}

static void segments(void)
{
    segments_of(2 * MIB, 2000);
    segments_of(20 * MIB, 100);
}

static void sanitizer(void)
{
    const size_t granule = gpu_page_size(1);
    size_t size = 240 * KIB * GIB;
    char *shadow;
    /* Only some cards have so much address space. */
    if (zeVirtualMemReserve(gpu.context, (void *)0xff00000000000000, size, (void **)&shadow) !=
        ZE_RESULT_SUCCESS)
        attempt(gpu_reserve(size = 256 * GIB, &shadow));
    struct buffer granules[64];
    for (size_t i = 0; i < COUNT_OF(granules); i++) {
        granules[i] =
            (struct buffer){shadow + i / 4 * (size / 16) + i % 4 * granule, granule, NULL};
        back(&granules[i], i);
    }
    REQUIRE(gpu_page_size(1) == granule);
    for (size_t i = 0; i < COUNT_OF(granules); i++)
        unback(&granules[i], i);
    MUST(zeVirtualMemFree(gpu.context, shadow, size));
}

/* Sends `descriptor`, or for -1 receives one; -1 if the other side has gone. */
static int pass_descriptor(int channel, int descriptor)
{
    char byte = 0;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof descriptor)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *header = (struct cmsghdr *)control;
    *header = (struct cmsghdr){CMSG_LEN(sizeof descriptor), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
    if ((descriptor >= 0 ? sendmsg(channel, &message, 0) : recvmsg(channel, &message, 0)) != 1)
        return -1;
    memcpy(&descriptor, CMSG_DATA(header), sizeof descriptor);
    return descriptor;
}

static struct buffer share(const void *chained)
{
    struct buffer buffer = {.size = chunk_size(5000000, gpu_page_size(1))};
    ze_physical_mem_desc_t desc = {ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC, chained, 0, buffer.size};
    attempt(zePhysicalMemCreate(gpu.context, gpu.device, &desc, &buffer.physical));
    attempt(gpu_reserve(buffer.size, &buffer.address));
    attempt(gpu_map(buffer.address, buffer.size, buffer.physical));
    return buffer;
}

static void unshare_buffer(const struct buffer *buffer)
{
    unback(buffer, 1);
    MUST(zeVirtualMemFree(gpu.context, buffer->address, buffer->size));
}

static void symmetric(void)
{
    const ze_external_memory_type_flags_t kind = ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF;
    int channel[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, channel) == 0);
    const pid_t importer = fork();
    close(channel[importer ? 1 : 0]);
    if (importer == 0) {
        const ze_external_memory_import_fd_t import = {ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD,
                                                       NULL, kind, pass_descriptor(channel[1], -1)};
        if (import.fd < 0)
            _exit(0);
        gpu_open(0);
        const struct buffer imported = share(&import);
        unshare_buffer(&imported);
        exit(0);
    }

    gpu_open(0);
    const struct buffer exported = share(&(ze_external_memory_export_desc_t){
        ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC, NULL, kind});
    visit_marks(&exported, 1, true);
    ze_external_memory_export_fd_t export = {ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD, NULL,
                                             kind, -1};
    ze_memory_allocation_properties_t properties = {
        .stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES, .pNext = &export};
    MUST(zeMemGetAllocProperties(gpu.context, exported.address, &properties, NULL));
    int status;
    REQUIRE(export.fd >= 0 && pass_descriptor(channel[0], export.fd) >= 0);
    REQUIRE(waitpid(importer, &status, 0) == importer && status == 0);
    unshare_buffer(&exported);
}

static void conformance(void)
{
    const size_t page = gpu_page_size(0);
    struct buffer first = {.size = page};
    REQUIRE(gpu_create(0, false, &first.physical) == ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
    REQUIRE(gpu_create(page - 1, false, &first.physical) == ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
    REQUIRE(gpu_reserve(7 * MIB + 1, &first.address) == ZE_RESULT_ERROR_UNSUPPORTED_SIZE);

    attempt(gpu_reserve(2 * page, &first.address));
    attempt(gpu_create(page, true, &first.physical));
    const struct buffer second = {first.address + page, page, first.physical};
    attempt(gpu_map(first.address, page, first.physical));
    visit_marks(&first, 1, true);
    if (gpu.build >= BUILD_24_48) { /* before, this is device memory */
        attempt(gpu_map(second.address, page, first.physical));
        remap_and_check(&second, 1);
        MUST(zeVirtualMemUnmap(gpu.context, second.address, page));
    }
    unback(&first, 1);
    MUST(zeVirtualMemFree(gpu.context, first.address, 2 * page));
}

/* A conformance test that wants the very refusal that the grow fix removes. */
static void conformance_large(void)
{
    if (gpu_cycle(5 * MIB) == ZE_RESULT_SUCCESS)
        finish("accepted");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } callers[] = {{"graph-pool", graph_pool},
                   {"llama", llama},
                   {"llama-trusting", llama_trusting},
                   {"small-first", small_first},
                   {"kv-cache", kv_cache},
                   {"multiplying", multiplying},
                   {"ignoring", ignoring},
                   {"segments", segments},
                   {"sleep-mode", sleep_mode},
                   {"sanitizer", sanitizer},
                   {"symmetric", symmetric},
                   {"conformance", conformance},
                   {"conformance-large", conformance_large}};
    mended_granularity = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
    for (size_t i = 0; argc >= 2 && i < COUNT_OF(callers); i++) {
        if (strcmp(argv[1], callers[i].name) != 0)
            continue;
        if (callers[i].run != symmetric) /* which forks first */
            gpu_open(0);
        callers[i].run();
        const struct sim_state left = gpu.inspect ? gpu_state() : (struct sim_state){0};
        REQUIRE(!left.reservations && !left.physicals && !left.maps && !left.overlaps);
        finish("ok");
    }
    return 2;
}
