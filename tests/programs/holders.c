/* holders SCENE [NUMBER]: programs that hold ordinary memory in the ways that real ones do. Each
 * ends with status 1 if an allocation fails. Build it without optimisation. */
#include "gpu.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *take(size_t size)
{
    const ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    void *address;
    if (zeMemAllocDevice(gpu.context, &desc, size, 0, gpu.device, &address) != ZE_RESULT_SUCCESS)
        exit(1);
    return address;
}

static void give_back(void *address)
{
    MUST(zeMemFree(gpu.context, address));
}

static void load_weights(void)
{
    for (int layer = 0; layer < 24; layer++)
        take(256 * MIB);
}

static void step(size_t leaked)
{
    take(leaked);
    void *activations = take(GIB);
    usleep(300);
    give_back(activations);
}

static void train(size_t steps)
{
    load_weights();
    for (size_t i = 0; i < steps; i++)
        step(48 * MIB);
}

/* The small ones never set a peak, since a larger one has been before them. */
static void drip(size_t count)
{
    give_back(take(8 * GIB));
    for (size_t i = 0; i < count; i++)
        step(512 * KIB);
}

/* NOLINTBEGIN(misc-no-recursion,bugprone-branch-clone): each branch is a call path of its own */

/* Reaches `leaf` by one of 3 to the power of `depth` call paths. */
static void descend(int depth, size_t path, void (*leaf)(void))
{
    if (depth == 0)
        leaf();
    else if (path % 3 == 0)
        descend(depth - 1, path / 3, leaf);
    else if (path % 3 == 1)
        descend(depth - 1, path / 3, leaf);
    else
        descend(depth - 1, path / 3, leaf);
}

/* NOLINTEND(misc-no-recursion,bugprone-branch-clone) */

static void tensor(void)
{
    take(100 * MIB);
}

static void table(void)
{
    take(200 * MIB);
}

static void many_paths(size_t count)
{
    table();
    for (size_t path = 0; path < count; path++)
        descend(5, path, tensor);
}

static void crumb(void)
{
    take(4 * KIB);
}

static void countless_paths(size_t count)
{
    table();
    for (size_t path = 0; path < count; path++)
        descend(11, path, crumb);
    take(GIB);
}

static void share(size_t rounds, bool closes)
{
    for (size_t i = 0; i < rounds; i++) {
        ze_ipc_mem_handle_t handle;
        void *opened;
        void *own = take(382 * MIB);
        MUST(zeMemGetIpcHandle(gpu.context, own, &handle));
        if (zeMemOpenIpcHandle(gpu.context, gpu.device, handle, 0, &opened) != ZE_RESULT_SUCCESS)
            exit(2);
        if (closes)
            MUST(zeMemCloseIpcHandle(gpu.context, opened));
        give_back(own);
    }
    take(2 * GIB);
}

static void share_and_forget(size_t rounds)
{
    share(rounds, false);
}

static void share_and_close(size_t rounds)
{
    share(rounds, true);
}

/* Holds its memory until standard input ends. */
static void serve(size_t gibibytes)
{
    void *address = take(gibibytes * GIB);
    REQUIRE(puts("holding") >= 0 && fflush(stdout) == 0);
    while (getchar() != EOF)
        continue;
    give_back(address);
}

/* Grows to that size in small steps, and is then steady until standard input ends. */
static void fill_and_serve(size_t mebibytes)
{
    for (size_t held = 0; held < mebibytes; held += 16)
        take(16 * MIB);
    REQUIRE(printf("%d\n", getpid()) >= 0 && fflush(stdout) == 0);
    while (getchar() != EOF)
        continue;
}

/* As a script does, whose objects are all freed as it exits. */
static void keep_each_step(size_t steps)
{
    void *kept[256];
    REQUIRE(steps <= COUNT_OF(kept));
    for (size_t i = 0; i < steps; i++) {
        kept[i] = take(5 * MIB);
        give_back(take(64 * MIB));
    }
    while (steps)
        give_back(kept[--steps]);
}

static void keep_below_peak(size_t steps)
{
    give_back(take(8 * GIB));
    keep_each_step(steps);
}

static void search_for_batch(size_t layers)
{
    void *tensors[64];
    REQUIRE(layers <= COUNT_OF(tensors));
    for (size_t batch = 1;; batch += batch / 2 + 1) {
        for (size_t i = 0; i < layers; i++)
            tensors[i] = take(batch * MIB);
        for (size_t i = 0; i < layers; i++)
            give_back(tensors[i]);
    }
}

/* The extension's handle begins with a descriptor, which the opener has to fetch. */
struct letter {
    pid_t owner;
    ze_ipc_mem_handle_t handle;
};

/* As MPICH does. Each handle goes to standard output, for a process that opens and keeps it. */
static void share_by_extension(size_t rounds)
{
    ze_result_t (*get)(ze_context_handle_t, const void *, uint32_t *, ze_ipc_mem_handle_t *);
    MUST(zeDriverGetExtensionFunctionAddress(gpu.driver, "zexMemGetIpcHandles", (void **)&get));
    for (size_t i = 0; i < rounds; i++) {
        struct letter letter = {.owner = getpid()};
        void *own = take(GIB);
        MUST(get(gpu.context, own, &(uint32_t){1}, &letter.handle));
        REQUIRE(fwrite(&letter, sizeof letter, 1, stdout) == 1 && fflush(stdout) == 0 &&
                getchar() != EOF);
        give_back(own);
    }
}

static void open_each(size_t closes)
{
    ze_result_t (*open_handles)(ze_context_handle_t, ze_device_handle_t, uint32_t,
                                ze_ipc_mem_handle_t *, ze_ipc_memory_flags_t, void **);
    MUST(zeDriverGetExtensionFunctionAddress(gpu.driver, "zexMemOpenIpcHandles",
                                             (void **)&open_handles));
    for (struct letter letter; fread(&letter, sizeof letter, 1, stdin) == 1;) {
        void *opened;
        int descriptor;
        memcpy(&descriptor, &letter.handle, sizeof descriptor);
        descriptor = open(LABEL("/proc/%d/fd/%d", letter.owner, descriptor), O_RDWR | O_CLOEXEC);
        memcpy(&letter.handle, &descriptor, sizeof descriptor);
        MUST(open_handles(gpu.context, gpu.device, 1, &letter.handle, 0, &opened));
        close(descriptor);
        if (closes)
            MUST(zeMemCloseIpcHandle(gpu.context, opened));
        REQUIRE(putchar('\n') != EOF && fflush(stdout) == 0);
    }
}

static void probe(size_t count)
{
    for (size_t i = 0; i < count; i++)
        REQUIRE(zeMemGetAddressRange(gpu.context, &i, NULL, NULL) != ZE_RESULT_SUCCESS);
}

static void open_nothing(size_t probes)
{
    void *address;
    probe(probes);
    if (zeMemOpenIpcHandle(gpu.context, gpu.device, (ze_ipc_mem_handle_t){{0}}, 0, &address))
        abort();
}

static const struct {
    const char *name;
    void (*play)(size_t number);
} scenes[] = {{"train", train},
              {"drip", drip},
              {"many-paths", many_paths},
              {"countless-paths", countless_paths},
              {"share-and-forget", share_and_forget},
              {"share-and-close", share_and_close},
              {"serve", serve},
              {"fill-and-serve", fill_and_serve},
              {"keep-each-step", keep_each_step},
              {"keep-below-peak", keep_below_peak},
              {"search-for-batch", search_for_batch},
              {"share-by-extension", share_by_extension},
              {"open-each", open_each},
              {"probe", probe},
              {"open-nothing", open_nothing}};

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    size_t index = 0;
    while (strcmp(scenes[index].name, argv[1]) != 0)
        REQUIRE(++index < COUNT_OF(scenes));
    gpu_open(0);
    scenes[index].play(strtoul(argv[2], NULL, 10));
    return 0;
}
