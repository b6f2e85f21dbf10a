// steps COUNT: a loop that forgets to free 20 MiB in each step.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <string>

constexpr size_t MIB = size_t{1} << 20U;

static bool run_step(sycl::queue &queue)
{
    void *result = sycl::malloc_device(20 * MIB, queue);
    void *scratch = sycl::malloc_device(128 * MIB, queue);
    sycl::free(scratch, queue);
    return scratch && result;
}

int main(int argc, char **argv)
try {
    sycl::queue queue{sycl::gpu_selector_v};
    const int count = argc > 1 ? std::stoi(argv[1]) : 1;
    void *weights = sycl::malloc_device(300 * MIB, queue);
    for (int step = 0; step < count; step++) {
        if (!run_step(queue)) {
            std::printf("no memory in step %d\n", step);
            return 1;
        }
    }
    sycl::free(weights, queue);
    return 0;
} catch (const std::exception &error) {
    std::printf("%s\n", error.what());
    return 1;
}
