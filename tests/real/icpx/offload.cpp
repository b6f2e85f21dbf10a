// A loop by OpenMP offload.
#include <cstdio>

int main()
{
    int values[1000] = {};
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 1000; i++)
        values[i] = 2 * i;
    std::printf("%d\n", values[999]);
    return 0;
}
