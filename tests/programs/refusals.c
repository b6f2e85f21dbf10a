/* One function with a call that the driver refuses, or with -DSECOND two. */
#include "gpu.h"

__attribute__((noinline)) static int engine_init(void)
{
    void *address;
    int refused = zeVirtualMemReserve(gpu.context, NULL, 5000, &address) != ZE_RESULT_SUCCESS;
#ifdef SECOND
    refused += zeVirtualMemReserve(gpu.context, NULL, 7000, &address) != ZE_RESULT_SUCCESS;
#endif
    return refused;
}

int main(void)
{
    gpu_open(0);
    return !engine_init();
}
