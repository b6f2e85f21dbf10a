// Passes a number through two device globals. They have a program to themselves, because icpx puts
// a copy of a global in each of a program's modules, and SYCL then writes to the wrong one.
#include <sycl/sycl.hpp>

#include <cstdio>

namespace ext = sycl::ext::oneapi::experimental;

// NOLINTBEGIN(misc-use-internal-linkage,cert-err58-cpp): the runtime finds them by name
ext::device_global<int[4]> table;
ext::device_global<int, decltype(ext::properties(ext::device_image_scope))> scoped;
// NOLINTEND(misc-use-internal-linkage,cert-err58-cpp)

int main()
try {
    sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
    const int sent = 7;
    int received[2] = {};
    queue.copy(&sent, scoped).wait();
    queue.single_task([] { table[1] = scoped.get()++; });
    queue.copy(table, &received[0], 1, 1);
    queue.copy(scoped, &received[1]).wait();
    std::printf("%d %d\n", received[0], received[1]);
    return 0;
} catch (const std::exception &error) {
    std::printf("failed: %s\n", error.what());
    return 1;
}
