// bench_graph ROUNDS: microseconds to build, finalize and drop a graph of 100 async_mallocs, at
// best and the first time. Its sizes are legal under either rounding, so that the old graph pool
// passes too.
#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>
#include <sycl/sycl.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

namespace ext = sycl::ext::oneapi::experimental;

static void one_graph(sycl::queue &queue)
{
    ext::command_graph<> graph{queue.get_context(), queue.get_device()};
    std::vector<void *> blocks(100);
    const sycl::property_list last{ext::property::node::depends_on_all_leaves{}};
    for (size_t i = 0; i < blocks.size(); i++) {
        const size_t size = i % 4 ? 10071 * (i + 1) : (i + 2) << 20;
        graph.add(
            [&](sycl::handler &handler) {
                blocks[i] = ext::async_malloc(handler, sycl::usm::alloc::device, size);
            },
            last);
    }
    for (void *block : blocks)
        graph.add([&](sycl::handler &handler) { ext::async_free(handler, block); }, last);
    graph.finalize();
}

int main(int argc, char **argv)
try {
    sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
    std::chrono::duration<double, std::micro> best = std::chrono::hours(1);
    decltype(best) first{};
    for (int left = argc > 1 ? std::stoi(argv[1]) : 1; left > 0; left--) {
        const auto start = std::chrono::steady_clock::now();
        one_graph(queue);
        best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
        first = first.count() > 0 ? first : best;
    }
    std::printf("%.0f %.0f\n", best.count(), first.count());
    return 0;
} catch (const std::exception &error) {
    (void)std::fprintf(stderr, "failed: %s\n", error.what());
    return 1;
}
