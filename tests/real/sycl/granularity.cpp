// granularity [--use] SIZE...: SYCL's public virtual memory extension, used as its manual says.
// With --use the memory is also written and read, which only the simulator can do.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <string>
#include <vector>

namespace ext = sycl::ext::oneapi::experimental;

static bool holds_bytes(sycl::queue &queue, void *memory, size_t size)
{
    std::vector<char> copy(size);
    queue.memcpy(copy.data(), memory, size, queue.memset(memory, 'z', size));
    queue.wait();
    return copy == std::vector<char>(size, 'z');
}

static bool allocate(sycl::queue &queue, size_t size, bool use)
{
    const sycl::context context = queue.get_context();
    const size_t granularity = ext::get_mem_granularity(queue.get_device(), context);
    const size_t rounded = (size + granularity - 1) / granularity * granularity;
    const uintptr_t address = ext::reserve_virtual_mem(rounded, context);
    const ext::physical_mem physical(queue.get_device(), context, rounded);
    void *memory = physical.map(address, rounded, ext::address_access_mode::read_write);
    const bool intact = !use || holds_bytes(queue, memory, size);
    ext::unmap(memory, rounded, context);
    ext::free_virtual_mem(address, rounded, context);
    return intact;
}

int main(int argc, char **argv)
try {
    sycl::queue queue{sycl::gpu_selector_v};
    const auto platform = queue.get_device().get_platform().get_info<sycl::info::platform::name>();
    std::printf("platform: %s\n", platform.c_str());
    const bool use = argc > 1 && std::string(argv[1]) == "--use";
    for (int i = use ? 2 : 1; i < argc; i++)
        if (!allocate(queue, std::stoull(argv[i]), use))
            return 2;
    std::puts("ok");
    return 0;
} catch (const std::exception &error) {
    std::printf("failed: %s\n", error.what());
    return 1;
}
