// A loop by OpenMP offload, with a variable that lives on the device.
#include <cstdio>

#pragma omp declare target
int step = 1; // NOLINT(misc-use-internal-linkage): the runtime finds it by name
#pragma omp end declare target

int main()
{
    int values[1000] = {};
    step = 2;
#pragma omp target update to(step)
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 1000; i++)
        values[i] = i * step;
    std::printf("%d\n", values[999]);
    return 0;
}
