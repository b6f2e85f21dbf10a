/* A vendor's library is opened directly, as OpenCL's own loader would, since a program need not
 * have that loader, and Intel's wheel registers itself under a path that does not exist. */
#include "sim/opencl.h"

#include "common/base/macros.h"

#include <dlfcn.h>
#include <string.h>

typedef void *find_function(const char *name);
typedef int32_t list_function(uint32_t room, void **platforms, uint32_t *count);

static bool take_cpu(struct opencl *opencl, void *platform)
{
    void *const *table = *(void *const *const *)platform;
#define TAKE(name, index, ...) opencl->name = AS_FUNCTION(__typeof__(opencl->name), table[index]);
    OPENCL_FUNCTIONS(TAKE)
    char forms[512] = "";
    opencl->platform = platform;
    return opencl->GetDeviceIDs(platform, OPENCL_DEVICE_TYPE_CPU, 1, &opencl->device, NULL) ==
               OPENCL_SUCCESS &&
           opencl->GetDeviceInfo(opencl->device, OPENCL_DEVICE_IL_VERSION, sizeof forms, forms,
                                 NULL) == OPENCL_SUCCESS &&
           strstr(forms, "SPIR-V");
}

/* A library that proves of no use stays loaded, since it may have started threads. */
bool opencl_open(struct opencl *opencl, const char *library)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    find_function *find =
        handle ? AS_FUNCTION(find_function *, dlsym(handle, "clGetExtensionFunctionAddress"))
               : NULL;
    list_function *list =
        find ? AS_FUNCTION(list_function *, find("clIcdGetPlatformIDsKHR")) : NULL;
    void *platforms[4] = {0};
    if (!list || list(COUNT_OF(platforms), platforms, NULL) != OPENCL_SUCCESS)
        return false;
    for (size_t i = 0; i < COUNT_OF(platforms) && platforms[i]; i++)
        if (take_cpu(opencl, platforms[i]))
            return true;
    return false;
}
