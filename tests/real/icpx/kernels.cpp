// kernels: launches kernels of many kinds, and checks only what copies and fills have moved.
// kernels SIZE: a graph that allocates SIZE bytes, runs a kernel on them, and frees.
#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>
#include <sycl/sycl.hpp>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <string>

namespace ext = sycl::ext::oneapi::experimental;

// NOLINTBEGIN(misc-use-internal-linkage,cert-err58-cpp): the runtime finds them by name
ext::device_global<int[4]> counters;
ext::device_global<int, decltype(ext::properties(ext::device_image_scope))> scoped;
// NOLINTEND(misc-use-internal-linkage,cert-err58-cpp)

static bool launch_many_kinds(sycl::queue &queue)
{
    const size_t count = 1000;
    auto *values = sycl::malloc_device<double>(count, queue);
    auto *sum = sycl::malloc_shared<double>(1, queue);
    auto *total = sycl::malloc_shared<uint64_t>(1, queue);
    const double first = 2.5;
    queue.copy(&first, values + count - 1, 1);
    queue.parallel_for(count,
                       [=](sycl::id<1> i) { values[i] = std::sin(values[i]) + sycl::half(1); });
    queue.parallel_for(sycl::range<1>(count), sycl::reduction(sum, sycl::plus<>()),
                       [=](sycl::id<1> i, auto &partial) { partial += values[i]; });
    queue.submit([&](sycl::handler &handler) {
        const sycl::local_accessor<int> shared(8, handler);
        handler.parallel_for(sycl::nd_range<1>(count, 8), [=](sycl::nd_item<1> item) {
            shared[item.get_local_id()] = 1;
            sycl::atomic_ref<uint64_t, sycl::memory_order::relaxed, sycl::memory_scope::device>(
                *total) += 1;
        });
    });
    queue.single_task([] { counters[1] = scoped; });

    const int sent = 7;
    int received = 0;
    double last = 0;
    queue.copy(&sent, scoped);
    queue.copy(scoped, &received);
    queue.copy(values + count - 1, &last, 1).wait();
    for (void *memory :
         {static_cast<void *>(values), static_cast<void *>(sum), static_cast<void *>(total)})
        sycl::free(memory, queue);

    const sycl::device device = queue.get_device();
    if (device.has(sycl::aspect::ext_intel_free_memory))
        std::printf("free: %zu GiB\n",
                    device.get_info<sycl::ext::intel::info::device::free_memory>() >> 30);
    std::printf("at %s\n", device.get_info<sycl::ext::intel::info::device::pci_address>().c_str());
    return received == sent && last == first;
}

static bool run_graph(sycl::queue &queue, size_t size)
{
    ext::command_graph graph(queue.get_context(), queue.get_device());
    char *last = sycl::malloc_host<char>(1, queue);
    *last = '\0';
    graph.begin_recording(queue);
    auto *bytes = static_cast<char *>(ext::async_malloc(queue, sycl::usm::alloc::device, size));
    queue.memset(bytes, 'z', size);
    queue.parallel_for(size, [=](sycl::id<1> i) { bytes[i]++; });
    queue.memcpy(last, bytes + size - 1, 1);
    ext::async_free(queue, bytes);
    graph.end_recording();
    auto executable = graph.finalize();
    for (int i = 0; i < 3; i++)
        queue.ext_oneapi_graph(executable).wait();
    return *last == 'z';
}

int main(int argc, char **argv)
try {
    sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
    const bool passed =
        argc > 1 ? run_graph(queue, std::stoull(argv[1])) : launch_many_kinds(queue);
    std::puts(passed ? "ok" : "wrong bytes");
    return passed ? 0 : 2;
} catch (const std::exception &error) {
    std::printf("failed: %s\n", error.what());
    return 1;
}
