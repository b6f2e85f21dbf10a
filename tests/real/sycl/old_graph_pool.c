/* Preloaded into SYCL 2025.3.2, this undoes the upstream fix: the graph pool asks about 1 byte. */
#include <dlfcn.h>
#include <stddef.h>

typedef int granularity_function(void *context, void *device, size_t size, int property,
                                 size_t room, void *value, size_t *used);

granularity_function urVirtualMemGranularityGetInfo;

int urVirtualMemGranularityGetInfo(void *context, void *device, size_t size, int property,
                                   size_t room, void *value, size_t *used)
{
    (void)size;
    void *runtime = dlopen("libur_loader.so.0", RTLD_LAZY | RTLD_NOLOAD);
    granularity_function *real = __extension__(granularity_function *) dlsym(runtime, __func__);
    const int result = real(context, device, 1, property, room, value, used);
    dlclose(runtime);
    return result;
}
