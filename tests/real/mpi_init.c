/* Starts and ends MPICH, which looks for GPUs as it starts. It is opened by name, since it belongs
 * to a newer libc than the one that this is built with. */
#include "common/base/text.h"

#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
    void *mpi = dlopen("libmpich.so.12", RTLD_NOW | RTLD_GLOBAL);
    if (!mpi) {
        puts(dlerror());
        return 1;
    }
    int has_gpu = 0;
    const int failed = AS_FUNCTION(int (*)(int *, char ***), dlsym(mpi, "MPI_Init"))(NULL, NULL);
    if (!failed)
        has_gpu = AS_FUNCTION(int (*)(void), dlsym(mpi, "MPIX_Query_ze_support"))();
    printf("has a GPU: %d\n", has_gpu);
    return failed || AS_FUNCTION(int (*)(void), dlsym(mpi, "MPI_Finalize"))();
}
