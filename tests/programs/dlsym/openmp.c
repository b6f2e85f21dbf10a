/* LLVM's OpenMP runtime looks for tools with RTLD_NEXT, and hangs if that finds itself again. */
#include <stdio.h>

int main(void)
{
    int sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(4)
    for (int i = 1; i <= 100; i++)
        sum += i;
    printf("%d\n", sum);
    return 0;
}
