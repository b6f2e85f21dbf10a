// A pool of SYCL's virtual memory that grows by two chunks. It has the page-size bug.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <vector>

namespace ext = sycl::ext::oneapi::experimental;

int main()
try {
    sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
    const sycl::context context = queue.get_context();
    const size_t granule = ext::get_mem_granularity(queue.get_device(), context);
    const size_t capacity = size_t{64} << 20U;
    const uintptr_t base = ext::reserve_virtual_mem(capacity, context);

    std::vector<ext::physical_mem> chunks;
    size_t used = 0;
    bool is_right = true;
    for (const size_t wanted : {300000, 6900000}) {
        const size_t size = (wanted + granule - 1) / granule * granule;
        const ext::physical_mem chunk(queue.get_device(), context, size);
        auto *bytes =
            static_cast<char *>(chunk.map(base + used, size, ext::address_access_mode::read_write));
        chunks.push_back(chunk);
        used += size;

        char last = 0;
        queue.single_task([=] { bytes[wanted - 1] = 42; });
        queue.memcpy(&last, bytes + wanted - 1, 1).wait();
        std::printf("a chunk of %zu bytes holds %d\n", size, last);
        is_right &= last == 42;
    }

    size_t offset = 0;
    for (const ext::physical_mem &chunk : chunks) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): SYCL gives a reservation as an integer
        ext::unmap(reinterpret_cast<void *>(base + offset), chunk.size(), context);
        offset += chunk.size();
    }
    ext::free_virtual_mem(base, capacity, context);
    return is_right ? 0 : 1;
} catch (const std::exception &error) {
    std::printf("%s\n", error.what());
    return 1;
}
