/* play 'STEP; STEP...': makes the calls that a test spells out, and prints each result.
 *
 * tools/base/script.h has the steps that are one call each. Here are:
 *   cycle SIZE [TIMES]      pack COUNT SIZE           nulls
 *   tile ADDRESS COUNT SIZE, which creates so many objects and maps them side by side
 *   driver N                sub-device N              new-context                state
 *   reopen                  switch-loader PATH        adapter
 *   repeat TIMES STEP, which prints only its last result
 *   device N                default-context           blocks COUNT, each of one 1-byte answer
 *   first STEP, which is played before Level Zero is opened; `first load` only loads the drivers
 * The other play_*.c have the rest. */
#include "play.h"

#include "base/script.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SIZE(index) play_size(words[index])

static bool is_silent;
void *play_held;

uint64_t play_size(const char *word)
{
    return script_size(word);
}

char *play_address(const char *word)
{
    return strcmp(word, "held") == 0 ? play_held : script_address(word);
}

ze_physical_mem_handle_t play_physical(const char *word)
{
    return *script_physical(word);
}

/* errno is set before each step; no driver changes it on these paths, so nor may we. */
void play_show(const char *verb, ze_result_t result, uint64_t answer)
{
    const bool kept = errno == EDOM;
    if (is_silent)
        return;
    printf("%s %s", verb, result_word(result));
    if (answer)
        printf(" %" PRIu64, answer);
    puts(kept || !getenv("CHECK_ERRNO") ? "" : " errno changed");
}

/* So that every object is made in one function, which the tests of stacks can name. */
static ze_result_t create(ze_context_handle_t context, ze_device_handle_t device,
                          ze_physical_mem_desc_t *desc, ze_physical_mem_handle_t *physical)
{
    (void)context;
    ze_device_handle_t usual = gpu.device;
    gpu.device = device;
    const ze_result_t result = gpu_create(desc->size, desc->flags != 0, physical);
    gpu.device = usual;
    return result;
}

static void cycle(char **words)
{
    ze_result_t result = ZE_RESULT_SUCCESS;
    for (uint64_t left = words[1] ? SIZE(1) : 1; left; left--)
        result = gpu_cycle(SIZE(0));
    play_show("cycle", result, 0);
}

/* Fills the pool r, leaving a hole now and then. */
static void pack(char **words)
{
    MUST(gpu_reserve(4 * SIZE(0) * SIZE(1), script_reservation("r")));
    char *pool = *script_reservation("r");
    for (uint64_t i = 0; i < SIZE(0); i++) {
        ze_physical_mem_handle_t physical;
        MUST(gpu_create(SIZE(1), false, &physical));
        MUST(gpu_map(pool + (i + i / 37 * 3) * SIZE(1), SIZE(1), physical));
    }
    play_show("pack", ZE_RESULT_SUCCESS, 0);
}

static void tile(char **words)
{
    ze_result_t result = ZE_RESULT_SUCCESS;
    for (uint64_t i = 0; i < SIZE(1) && result == ZE_RESULT_SUCCESS; i++) {
        ze_physical_mem_handle_t physical;
        result = gpu_create(SIZE(2), false, &physical);
        if (result == ZE_RESULT_SUCCESS)
            result = gpu_map(play_address(words[0]) + i * SIZE(2), SIZE(2), physical);
    }
    play_show("tile", result, 0);
}

static void nulls(char **words)
{
    (void)words;
    ze_physical_mem_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC, .size = 5 * MIB};
    ze_context_handle_t context = gpu.context;
    ze_physical_mem_handle_t physical;
    size_t size;
    void *address;
    play_show("query", api.zeVirtualMemQueryPageSize(context, gpu.device, 1, NULL), 0);
    play_show("query", api.zeVirtualMemQueryPageSize(context, gpu.device, 2, NULL), 0);
    play_show("query", api.zeVirtualMemQueryPageSize(context, NULL, 1, &size), 0);
    play_show("query", api.zeVirtualMemQueryPageSize(NULL, gpu.device, 1, &size), 0);
    play_show("reserve", api.zeVirtualMemReserve(context, NULL, desc.size, NULL), 0);
    play_show("reserve", api.zeVirtualMemReserve(NULL, NULL, desc.size, &address), 0);
    play_show("create", api.zePhysicalMemCreate(context, gpu.device, NULL, &physical), 0);
    play_show("create", api.zePhysicalMemCreate(context, gpu.device, &desc, NULL), 0);
    play_show("create", api.zePhysicalMemCreate(context, NULL, &desc, &physical), 0);
    play_show("map", gpu_map(NULL, desc.size, NULL), 0);
    play_show("unmap", api.zeVirtualMemUnmap(context, NULL, 2 * MIB), 0);
    play_show("free", api.zeVirtualMemFree(context, NULL, desc.size), 0);
    play_show("destroy", api.zePhysicalMemDestroy(context, NULL), 0);
    play_show("set", api.zeVirtualMemSetAccessAttribute(context, NULL, 0, 0), 0);
    play_show("get", api.zeVirtualMemGetAccessAttribute(context, NULL, 0, NULL, NULL), 0);
}

static void use_driver(char **words)
{
    gpu_open((uint32_t)SIZE(0));
}

static void load(char **words)
{
    (void)words;
    gpu_load_drivers();
}

static void use_sub_device(char **words)
{
    ze_device_handle_t devices[2];
    uint32_t count = 1;
    MUST(api.zeDeviceGet(gpu.driver, &count, &gpu.device));
    count = COUNT_OF(devices);
    MUST(api.zeDeviceGetSubDevices(gpu.device, &count, devices));
    REQUIRE(SIZE(0) < count);
    gpu.device = devices[SIZE(0)];
}

static void use_device(char **words)
{
    ze_device_handle_t devices[2];
    uint32_t count = COUNT_OF(devices);
    MUST(api.zeDeviceGet(gpu.driver, &count, devices));
    REQUIRE(SIZE(0) < count);
    gpu.device = devices[SIZE(0)];
}

/* The oldest headers lack this function. */
static void use_default_context(char **words)
{
    (void)words;
    void *function = dlsym(RTLD_DEFAULT, "zeDriverGetDefaultContext");
    REQUIRE(function);
    gpu.context = AS_FUNCTION(ze_context_handle_t(*)(ze_driver_handle_t), function)(gpu.driver);
    REQUIRE(gpu.context);
}

/* As Unified Runtime does with an adapter that it has opened. */
static void seek_adapter(char **words)
{
    (void)words;
    REQUIRE(!dlsym(RTLD_DEFAULT, "urGetVirtualMemProcAddrTable"));
}

static void blocks(char **words)
{
    const size_t granule = gpu_page_size(1);
    ze_result_t result = ZE_RESULT_SUCCESS;
    for (uint64_t left = SIZE(0); left && result == ZE_RESULT_SUCCESS; left--)
        result = gpu_create(granule, false, &(ze_physical_mem_handle_t){NULL});
    play_show("blocks", result, 0);
}

static void new_context(char **words)
{
    (void)words;
    MUST(api.zeContextDestroy(gpu.context));
    gpu.context = gpu_new_context();
}

static void show_state(char **words)
{
    (void)words;
    const struct sim_state state = gpu_state();
    printf("state reservations=%" PRIu64 " physicals=%" PRIu64 " maps=%" PRIu64 " bytes=%" PRIu64
           " overlaps=%" PRIu64 " rebinds=%" PRIu64 "\n",
           state.reservations, state.physicals, state.maps, state.physical_bytes, state.overlaps,
           state.rebinds);
}

static void reopen(char **words)
{
    (void)words;
    MUST(api.zeContextDestroy(gpu.context));
    api_disconnect();
    gpu_open(0);
}

/* Keeps the loader in use as the other one, and swaps back when called without a path. */
static void switch_loader(char **words)
{
    static struct api other_api;
    static struct gpu other_gpu;
    const struct api this_api = api;
    const struct gpu this_gpu = gpu;
    api = other_api;
    gpu = other_gpu;
    other_api = this_api;
    other_gpu = this_gpu;
    if (words[0]) {
        setenv("LOADER", words[0], 1);
        gpu_open(0);
    }
}

/* clang-format off */
static const struct step gpu_steps[] = {
    {"cycle", cycle}, {"pack", pack}, {"nulls", nulls}, {"driver", use_driver},
    {"sub-device", use_sub_device}, {"new-context", new_context}, {"state", show_state},
    {"device", use_device}, {"default-context", use_default_context}, {"blocks", blocks},
    {"reopen", reopen}, {"switch-loader", switch_loader}, {"adapter", seek_adapter},
    {"load", load}, {"tile", tile}, {NULL, NULL}};
/* clang-format on */

static const struct step *find_step(const char *verb)
{
    const struct step *const tables[] = {gpu_steps,  host_steps,   memory_steps,
                                         byte_steps, caller_steps, habit_steps};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct step *step = tables[i]; step->verb; step++)
            if (strcmp(step->verb, verb) == 0)
                return step;
    return NULL;
}

void play_step(char **words)
{
    ze_result_t result;
    size_t answer;
    REQUIRE(words[0]);
    struct script_target target = SCRIPT_TARGET(api, gpu.context, gpu.device);
    target.physical.pfnCreate = create;
    errno = EDOM;
    if (script_call(&target, words, &result, &answer)) {
        play_show(words[0], result, answer);
        return;
    }
    REQUIRE(find_step(words[0]));
    find_step(words[0])->play(words + 1);
}

static void play_line(char **words)
{
    if (strcmp(words[0], "first") == 0) {
        REQUIRE(!gpu.context);
        play_step(words + 1);
        return;
    }
    if (!gpu.context)
        gpu_open(0);
    const bool repeats = strcmp(words[0], "repeat") == 0;
    for (uint64_t left = repeats ? SIZE(1) : 1; left; left--) {
        is_silent = left > 1;
        play_step(words + (repeats ? 2 : 0));
    }
}

int play_main(int argc, char **argv)
{
    REQUIRE(argc >= 2 && setvbuf(stdout, NULL, _IOLBF, 0) == 0);
    gpu.context = NULL;
    char *script = strdup(argv[1]);
    char *words[2 * SCRIPT_WORDS] = {0}; /* a step may follow some words of another */
    for (char *rest = script; script_next_step(&rest, words);)
        if (words[0])
            play_line(words);
    if (!gpu.context)
        gpu_open(0);
    free(script);
    return 0;
}

int main(int argc, char **argv)
{
    return play_main(argc, argv);
}
