// sums SIZE...: a test as users write them. For each size in turn, a graph takes that much memory
// from async_malloc, fills it, and sums it. The first wrong sum ends the test.
#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>
#include <sycl/sycl.hpp>

#include <cstdint>
#include <cstdio>
#include <string>

namespace ext = sycl::ext::oneapi::experimental;

static bool sum_is_right(size_t size)
{
    sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
    const size_t count = size / sizeof(uint64_t);
    auto *sum = sycl::malloc_shared<uint64_t>(1, queue);
    *sum = 0;
    ext::command_graph graph(queue.get_context(), queue.get_device());
    graph.begin_recording(queue);
    auto *values =
        static_cast<uint64_t *>(ext::async_malloc(queue, sycl::usm::alloc::device, size));
    queue.parallel_for(count, [=](sycl::id<1> i) { values[i] = i; });
    queue.single_task([=] {
        for (size_t i = 0; i < count; i++)
            *sum += values[i];
    });
    ext::async_free(queue, values);
    graph.end_recording();
    queue.ext_oneapi_graph(graph.finalize()).wait();
    return *sum == count * (count - 1) / 2;
}

int main(int argc, char **argv)
try {
    for (int i = 1; i < argc; i++) {
        if (!sum_is_right(std::stoull(argv[i]))) {
            std::printf("wrong sum over %s bytes\n", argv[i]);
            return 1;
        }
    }
    return 0;
} catch (const std::exception &error) {
    std::printf("failed: %s\n", error.what());
    return 1;
}
