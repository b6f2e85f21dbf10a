/* Prints which file defines each function, as dlsym and the loader's tables hand it out. */
#include "common/base/text.h"
#include "gpu.h"

#include <dlfcn.h>
#include <stdio.h>

static const char *file_of(const void *function)
{
    Dl_info info;
    REQUIRE(dladdr(function, &info));
    return path_base(info.dli_fname);
}

int main(int argc, char **argv)
{
    gpu_open(0);
    void *loader = dlopen("libze_loader.so.1", RTLD_NOW);
    for (int i = 1; i < argc; i++)
        printf("%s %s %s\n", argv[i], file_of(dlsym(loader, argv[i])),
               file_of(dlsym(RTLD_DEFAULT, argv[i])));

    ze_device_dditable_t tables[8] = {0};
    MUST(zeGetDeviceProcAddrTable(ZE_API_VERSION_1_3, tables));
    printf("table %s %s\n", file_of(AS_POINTER(tables->pfnGetCommandQueueGroupProperties)),
           file_of(AS_POINTER(tables->pfnGet)));
    return 0;
}
