/* A library whose constructor runs before the preload's, and whose destructor runs after. */
#include "gpu.h"

#include <stdio.h>

static char *address;

__attribute__((constructor)) static void before_main(void)
{
    gpu_open(0);
    printf("early %s\n", result_word(gpu_reserve(5 * MIB, &address)));
}

__attribute__((destructor)) static void after_main(void)
{
    printf("late %s\n", result_word(api.zeVirtualMemFree(gpu.context, address, 5 * MIB)));
}
