/* bench_calls WHAT BATCH: nanoseconds for one operation, as the median of many batches.
 *   query, lone, one-byte   one figure, for whatever the environment has set up
 *   cycle, dlsym            two figures, through the library and past it, from alternating batches
 */
#include "bare.h"
#include "clock.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    BATCHES = 101
};

static lookup *find = dlsym;
static void *library;

/* Sizes vary, on both sides of the step, so that no cache of one answer can flatter us. */
static void query(size_t round)
{
    size_t page;
    api.zeVirtualMemQueryPageSize(gpu.context, gpu.device, (round % 1021 + 1) * 4 * KIB, &page);
}

/* The system call ends the burst in which the library trusts its log's descriptor. */
static void lone_query(size_t round)
{
    REQUIRE(getppid() >= 0);
    query(round);
}

static void one_byte(size_t round)
{
    (void)round;
    gpu_page_size(1);
}

static void cycle(size_t round)
{
    const size_t size = (round % 8 + 1) * 2 * MIB;
    gpu_page_size(size);
    MUST(gpu_cycle(size));
}

static void look_up(size_t round)
{
    static const char *const names[] = {"zeInit", "zeKernelCreate", "zeGetEventProcAddrTable",
                                        "malloc"};
    REQUIRE(find(library, names[round % COUNT_OF(names)]));
}

static double time_batch(void (*operation)(size_t round), size_t size)
{
    const double start = now_ns();
    for (size_t round = 0; round < size; round++)
        operation(round);
    return (now_ns() - start) / (double)size;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    gpu_open(0);
    library = dlopen("libze_loader.so.1", RTLD_LAZY);
    void (*operation)(size_t) = strcmp(argv[1], "query") == 0      ? query
                                : strcmp(argv[1], "lone") == 0     ? lone_query
                                : strcmp(argv[1], "one-byte") == 0 ? one_byte
                                : strcmp(argv[1], "cycle") == 0    ? cycle
                                                                   : look_up;
    const size_t ways = operation == cycle || operation == look_up ? 2 : 1;
    const struct api apis[] = {api, bare_api()};
    lookup *const finders[] = {dlsym, libc_dlsym()};

    double times[2][BATCHES];
    for (size_t batch = 0; batch < BATCHES; batch++) {
        for (size_t way = 0; way < ways; way++) {
            api = apis[way];
            find = finders[way];
            times[way][batch] = time_batch(operation, strtoul(argv[2], NULL, 10));
        }
    }
    for (size_t way = 0; way < ways; way++)
        printf("%.1f%c", median(times[way], BATCHES), way + 1 < ways ? ' ' : '\n');
    return 0;
}
