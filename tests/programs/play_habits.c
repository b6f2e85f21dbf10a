/* The steps in which `play` has the odd habits of programs that are healthy all the same.
 *   unseen STEP         plays STEP past the library, as a plugin under RTLD_DEEPBIND would
 *   cancelled STEP      plays STEP in a thread that has been cancelled, and must still return
 *   careless KIND SIZE  create, host or shared, with garbage in a pNext that old drivers never read
 *   mark                calls getppid, which a trace of system calls then shows
 *   misfree             frees what is held with no context, which the validation layer refuses
 *   tmpfile STEP        prints how many bytes STEP has put in a new temporary file
 *   close DESCRIPTOR    capture STEP, which does as tmpfile, but redirects stderr as pytest does
 *   doze COUNT          maps so many host objects, unmaps them all, and maps them again
 *   rotate TIMES SIZE   allocates, and frees the one before; prints how many kept a 2 MiB address
 */
#include "bare.h"
#include "play.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define GARBAGE ((const void *)0x5a5a5a5a5a5a5a58)

static void unseen(char **words)
{
    const struct api wrapped = api;
    api = bare_api();
    play_step(words);
    api = wrapped;
}

/* play prints each result, which would be a cancellation point. So the stream gets a buffer. */
static void *play_while_cancelled(void *words)
{
    pthread_cancel(pthread_self());
    play_step(words);
    return words;
}

static void cancelled(char **words)
{
    static char buffer[4096];
    pthread_t thread;
    void *returned;
    REQUIRE(setvbuf(stdout, buffer, _IOFBF, sizeof buffer) == 0);
    REQUIRE(pthread_create(&thread, NULL, play_while_cancelled, words) == 0);
    REQUIRE(pthread_join(thread, &returned) == 0 && returned == words);
}

static void careless(char **words)
{
    const size_t size = play_size(words[1]);
    const ze_relaxed_allocation_limits_exp_desc_t relaxed = {
        ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, GARBAGE,
        ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
    const ze_host_mem_alloc_desc_t on_host = {ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, &relaxed, 0};
    const ze_device_mem_alloc_desc_t on_device = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, &relaxed,
                                                  0, 0};
    ze_physical_mem_desc_t desc = {ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC, GARBAGE, 0, size};
    ze_physical_mem_handle_t physical;
    play_show(words[0],
              *words[0] == 'c' ? api.zePhysicalMemCreate(gpu.context, gpu.device, &desc, &physical)
              : *words[0] == 'h' ? api.zeMemAllocHost(gpu.context, &on_host, size, 0, &play_held)
                                 : api.zeMemAllocShared(gpu.context, &on_device, &on_host, size, 0,
                                                        gpu.device, &play_held),
              0);
}

static void mark(char **words)
{
    (void)words;
    getppid();
}

static void misfree(char **words)
{
    (void)words;
    play_show("misfree", api.zeMemFree(NULL, play_held), 0);
}

static void play_beside_file(char **words, bool captures)
{
    FILE *file = tmpfile();
    REQUIRE(file);
    if (captures)
        REQUIRE(dup(STDERR_FILENO) >= 0 && dup2(fileno(file), STDERR_FILENO) >= 0);
    play_step(words);
    printf("descriptor %d has %ld bytes\n", captures ? STDERR_FILENO : fileno(file),
           (long)lseek(fileno(file), 0, SEEK_END));
}

static void with_tmpfile(char **words)
{
    play_beside_file(words, false);
}

static void capture(char **words)
{
    play_beside_file(words, true);
}

static void close_descriptor(char **words)
{
    close((int)play_size(words[0]));
}

/* The arrays are static, since the program's own heap must not land in the holes either. */
static void doze(char **words)
{
    static ze_physical_mem_handle_t objects[512];
    const size_t count = play_size(words[0]);
    char *pool;
    REQUIRE(count <= COUNT_OF(objects));
    MUST(gpu_reserve(round_up(count * SMALL_PAGE, LARGE_PAGE), &pool));
    for (size_t i = 0; i < count; i++) {
        MUST(gpu_create(SMALL_PAGE, true, &objects[i]));
        MUST(gpu_map(pool + i * SMALL_PAGE, SMALL_PAGE, objects[i]));
    }
    for (size_t i = 0; i < count; i++)
        MUST(api.zeVirtualMemUnmap(gpu.context, pool + i * SMALL_PAGE, SMALL_PAGE));
    for (size_t i = 0; i < count; i++) {
        MUST(gpu_map(pool + i * SMALL_PAGE, SMALL_PAGE, objects[i]));
        memset(pool + i * SMALL_PAGE, 0x5a, SMALL_PAGE);
    }
    play_show("doze", ZE_RESULT_SUCCESS, 0);
}

static void rotate(char **words)
{
    const ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    const uint64_t times = play_size(words[0]);
    const size_t size = play_size(words[1]);
    ze_result_t result = ZE_RESULT_SUCCESS;
    uint64_t aligned_from_first = 0;
    void *before = NULL;
    for (uint64_t i = 0; i < times && result == ZE_RESULT_SUCCESS; i++) {
        void *address = NULL;
        result = api.zeMemAllocDevice(gpu.context, &desc, size, 0, gpu.device, &address);
        aligned_from_first += aligned_from_first == i && (uintptr_t)address % LARGE_PAGE == 0;
        if (before)
            MUST(api.zeMemFree(gpu.context, before));
        before = address;
    }
    play_show("rotate", result, aligned_from_first);
}

/* clang-format off */
const struct step habit_steps[] = {
    {"unseen", unseen}, {"cancelled", cancelled}, {"careless", careless}, {"tmpfile", with_tmpfile},
    {"capture", capture}, {"close", close_descriptor}, {"rotate", rotate}, {"misfree", misfree},
    {"mark", mark}, {"doze", doze},
    {NULL, NULL}};
/* clang-format on */
