// pools swap: in a loop, one function allocates and frees 2 MiB, and another keeps 2 MiB.
// pools async|async-wait: async_malloc and async_free in a loop, without or with a wait.
#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>
#include <sycl/sycl.hpp>

#include <cstdio>
#include <string>

namespace ext = sycl::ext::oneapi::experimental;

constexpr size_t mebibyte = size_t{1} << 20U;

static void borrow(sycl::queue &queue)
{
    sycl::free(sycl::malloc_device(2 * mebibyte, queue), queue);
}

static void keep(sycl::queue &queue)
{
    sycl::malloc_device(2 * mebibyte, queue);
}

static void borrow_in_order(sycl::queue &queue, size_t size)
{
    void *memory = ext::async_malloc(queue, sycl::usm::alloc::device, size);
    ext::async_free(queue, memory);
}

int main(int argc, char **argv)
try {
    const std::string scene = argc > 1 ? argv[1] : "";
    sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
    for (size_t step = 0; step < 40; step++) {
        if (scene == "swap") {
            borrow(queue);
            keep(queue);
            continue;
        }
        borrow_in_order(queue, (200 + 2 * step) * mebibyte);
        if (scene == "async-wait")
            queue.wait();
    }
    queue.wait();
    return 0;
} catch (const std::exception &error) {
    std::printf("failed: %s\n", error.what());
    return 1;
}
