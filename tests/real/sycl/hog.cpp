// hog KIND MIB...: SYCL's ordinary allocations, each kept. KIND is device, shared or host.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <string>

int main(int argc, char **argv)
try {
    sycl::queue queue{sycl::gpu_selector_v};
    for (int i = 2; i < argc; i++) {
        const auto kind = *argv[1] == 'd'   ? sycl::usm::alloc::device
                          : *argv[1] == 's' ? sycl::usm::alloc::shared
                                            : sycl::usm::alloc::host;
        if (!sycl::malloc(std::stoull(argv[i]) << 20U, queue, kind))
            return 1;
    }
    return 0;
} catch (const std::exception &error) {
    std::printf("failed: %s\n", error.what());
    return 1;
}
