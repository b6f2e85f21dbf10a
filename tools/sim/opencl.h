/* The little of OpenCL that the engine needs, so that building needs no OpenCL headers. A test
 * compares it with those. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    OPENCL_SUCCESS = 0,
    OPENCL_DEVICE_TYPE_CPU = 1 << 1,
    OPENCL_PLATFORM_VENDOR = 0x0903,
    OPENCL_DEVICE_IL_VERSION = 0x105b,
    OPENCL_PROGRAM_BUILD_LOG = 0x1183
};

/* Every object of a vendor's library begins with a pointer to its table of functions. This gives
 * each one's name, index in that table, result and parameters. All handles are `void *`. */
#define OPENCL_FUNCTIONS(X)                                                                        \
    X(GetPlatformInfo, 1, int32_t, void *, uint32_t, size_t, void *, size_t *)                     \
    X(GetDeviceIDs, 2, int32_t, void *, uint64_t, uint32_t, void **, uint32_t *)                   \
    X(GetDeviceInfo, 3, int32_t, void *, uint32_t, size_t, void *, size_t *)                       \
    X(CreateContext, 4, void *, const intptr_t *, uint32_t, void *const *, void *, void *,         \
      int32_t *)                                                                                   \
    X(CreateCommandQueue, 9, void *, void *, void *, uint64_t, int32_t *)                          \
    X(ReleaseCommandQueue, 11, int32_t, void *)                                                    \
    X(ReleaseProgram, 29, int32_t, void *)                                                         \
    X(BuildProgram, 30, int32_t, void *, uint32_t, void *const *, const char *, void *, void *)    \
    X(GetProgramBuildInfo, 33, int32_t, void *, void *, uint32_t, size_t, void *, size_t *)        \
    X(CreateKernel, 34, void *, void *, const char *, int32_t *)                                   \
    X(ReleaseKernel, 37, int32_t, void *)                                                          \
    X(SetKernelArg, 38, int32_t, void *, uint32_t, size_t, const void *)                           \
    X(Finish, 47, int32_t, void *)                                                                 \
    X(EnqueueNDRangeKernel, 59, int32_t, void *, void *, uint32_t, const size_t *, const size_t *, \
      const size_t *, uint32_t, void *const *, void **)                                            \
    X(CompileProgram, 98, int32_t, void *, uint32_t, void *const *, const char *, uint32_t,        \
      void *const *, const char **, void *, void *)                                                \
    X(LinkProgram, 99, void *, void *, uint32_t, void *const *, const char *, uint32_t,            \
      void *const *, void *, void *, int32_t *)                                                    \
    X(GetExtensionFunctionAddressForPlatform, 107, void *, void *, const char *)                   \
    X(SetKernelArgSVMPointer, 134, int32_t, void *, uint32_t, const void *)                        \
    X(CreateProgramWithIL, 138, void *, void *, const void *, size_t, int32_t *)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration cannot be parenthesised */
#define OPENCL_MEMBER(name, index, result, ...) result (*name)(__VA_ARGS__);

/* A CPU device of one vendor's library. */
struct opencl {
    OPENCL_FUNCTIONS(OPENCL_MEMBER)
    void *platform, *device;
};

/* False, with dlerror set if that is why, unless the library has a CPU device that takes SPIR-V. */
bool opencl_open(struct opencl *opencl, const char *library);
