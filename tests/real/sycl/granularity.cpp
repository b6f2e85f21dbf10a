// granularity [--use] SIZE...: SYCL's public virtual memory extension, used as its manual says.
// A SIZE of "engine" is an inference engine: 2,000 cache pages, three weights and a packed pool.
// One of "shared" is a physical_mem that is opened through its IPC handle, from SYCL 2026 on.
// With --use the memory is also written and read, which only the simulator can do.
#include <sycl/sycl.hpp>

#if __has_include(<sycl/ext/oneapi/experimental/ipc_physical_memory.hpp>)
#include <sycl/ext/oneapi/experimental/ipc_physical_memory.hpp>
#define HAS_IPC 1
#endif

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

struct chunk {
    ext::physical_mem physical;
    void *memory;
    size_t size;
};

static bool run_engine(sycl::queue &queue, bool use)
{
    const sycl::context context = queue.get_context();
    const size_t granule = ext::get_mem_granularity(queue.get_device(), context);
    const auto rounded = [granule](size_t size) {
        return (size + granule - 1) / granule * granule;
    };
    std::vector<chunk> chunks;
    size_t asked = 0;
    const auto back = [&](uintptr_t address, size_t size) {
        const ext::physical_mem physical(queue.get_device(), context, size);
        chunks.push_back(
            {physical, physical.map(address, size, ext::address_access_mode::read_write), size});
        asked += size;
        return address + size;
    };

    uintptr_t cache = ext::reserve_virtual_mem(2048 * granule, context);
    for (int page = 0; page < 2000; page++)
        cache = back(cache, granule);
    for (const size_t size : {31000000, 7340033, 11500000})
        back(ext::reserve_virtual_mem(rounded(size), context), rounded(size));
    uintptr_t pool = ext::reserve_virtual_mem(size_t{1} << 30, context);
    for (const size_t size : {300000, 6946816, 23000000, 70000, 2097152, 19000000})
        pool = back(pool, rounded(size));

    bool intact = true;
    for (const chunk &each : chunks) {
        intact &= !use || each.size == granule || holds_bytes(queue, each.memory, each.size);
        ext::unmap(each.memory, each.size, context);
    }
    std::printf("asked: %zu\n", asked);
    return intact;
}

#ifdef HAS_IPC
static bool share(sycl::queue &queue, bool use)
{
    const sycl::context context = queue.get_context();
    const size_t granule = ext::get_mem_granularity(queue.get_device(), context);
    const size_t size = (5000000 + granule - 1) / granule * granule;
    ext::physical_mem exported(queue.get_device(), context, size,
                               ext::properties{ext::enable_ipc{}});
    const ext::physical_mem imported = ext::ipc::physical_memory::open(
        ext::ipc::physical_memory::get(exported).data(), context, queue.get_device());
    const auto mode = ext::address_access_mode::read_write;
    char *first =
        static_cast<char *>(exported.map(ext::reserve_virtual_mem(size, context), size, mode));
    char *second =
        static_cast<char *>(imported.map(ext::reserve_virtual_mem(size, context), size, mode));
    char last = 'z';
    if (use) {
        queue.memset(first, 'y', size).wait();
        queue.memcpy(&last, second + size - 1, 1).wait();
    }
    ext::unmap(first, size, context);
    ext::unmap(second, size, context);
    return imported.size() == size && last == (use ? 'y' : 'z');
}
#endif

static bool run(sycl::queue &queue, const std::string &word, bool use)
{
#ifdef HAS_IPC
    if (word == "shared")
        return share(queue, use);
#endif
    return word == "engine" ? run_engine(queue, use) : allocate(queue, std::stoull(word), use);
}

int main(int argc, char **argv)
try {
    sycl::queue queue{sycl::gpu_selector_v};
    const auto platform = queue.get_device().get_platform().get_info<sycl::info::platform::name>();
    std::printf("platform: %s\n", platform.c_str());
    const bool use = argc > 1 && std::string(argv[1]) == "--use";
    for (int i = use ? 2 : 1; i < argc; i++)
        if (!run(queue, argv[i], use))
            return 2;
    std::puts("ok");
    return 0;
} catch (const std::exception &error) {
    std::printf("failed: %s\n", error.what());
    return 1;
}
