// sanitized COUNT: a kernel writes that many numbers to an array of 100, under Intel's device ASan.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <string>

int main(int argc, char **argv)
try {
    sycl::queue queue{sycl::gpu_selector_v};
    int *values = sycl::malloc_device<int>(100, queue);
    queue.parallel_for(std::stoul(argv[argc - 1]), [=](sycl::id<1> i) { values[i] = 1; }).wait();
    sycl::free(values, queue);
    return 0;
} catch (const std::exception &error) {
    std::printf("failed: %s\n", error.what());
    return 2;
}
