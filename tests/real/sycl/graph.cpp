// graph FORM [--use] [--throw] SIZE...: a graph with one async_malloc for each size.
//   FORM     explicit, explicit-pool, recorded or recorded-pool: one for each entry point
//   --use    run the graph and check its memory, which only the simulator can do
//   --throw  first make the entry point throw, then ask for the granularity
// It is also built as a plugin, for Python to load with RTLD_LOCAL.
#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>
#include <sycl/ext/oneapi/experimental/async_alloc/memory_pool.hpp>
#include <sycl/sycl.hpp>

#include <cstdio>
#include <optional>
#include <string>
#include <vector>

namespace ext = sycl::ext::oneapi::experimental;

class Builder
{
  public:
    explicit Builder(const std::string &form) : recorded(form.rfind("recorded", 0) == 0)
    {
        if (form.find("-pool") != std::string::npos)
            pool.emplace(queue.get_context(), queue.get_device(), sycl::usm::alloc::device);
        if (recorded)
            graph.begin_recording(queue);
    }

    void *allocate(size_t size)
    {
        const auto kind = sycl::usm::alloc::device;
        if (recorded)
            return pool ? ext::async_malloc_from_pool(queue, size, *pool)
                        : ext::async_malloc(queue, kind, size);
        void *memory = nullptr;
        add([&](sycl::handler &handler) {
            memory = pool ? ext::async_malloc_from_pool(handler, size, *pool)
                          : ext::async_malloc(handler, kind, size);
        });
        return memory;
    }

    template <typename Commands> void add(Commands commands)
    {
        if (recorded)
            queue.submit(commands);
        else
            graph.add(commands, {ext::property::node::depends_on_all_leaves{}});
    }

    void finalize(bool run)
    {
        if (recorded)
            graph.end_recording();
        std::puts("finalizing");
        auto executable = graph.finalize();
        std::printf("needs %zu bytes\n", executable.get_required_mem_size());
        if (run)
            queue.ext_oneapi_graph(executable).wait();
    }

    size_t granularity() const
    {
        return ext::get_mem_granularity(queue.get_device(), queue.get_context());
    }

  private:
    bool recorded;
    sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
    ext::command_graph<> graph{queue.get_context(), queue.get_device()};
    std::optional<ext::memory_pool> pool;
};

static int throw_then_ask(Builder &builder)
{
    try {
        builder.allocate(size_t{1} << 60); // more than can be reserved
        return 2;
    } catch (const sycl::exception &) {
        std::printf("caught; granularity %zu\n", builder.granularity());
        return 0;
    }
}

extern "C" int graph_main(int argc, char **argv)
try {
    Builder builder(argv[1]);
    const std::string option = argc > 2 ? argv[2] : "";
    if (option == "--throw")
        return throw_then_ask(builder);

    const bool use = option == "--use";
    std::vector<void *> blocks;
    std::vector<std::vector<char>> copies;
    for (int i = use ? 3 : 2; i < argc; i++) {
        const size_t size = std::stoull(argv[i]);
        void *block = blocks.emplace_back(builder.allocate(size));
        if (!use)
            continue;
        char *copy = copies.emplace_back(size).data();
        builder.add([&](sycl::handler &handler) { handler.memset(block, 'z', size); });
        builder.add([&](sycl::handler &handler) { handler.memcpy(copy, block, size); });
    }
    for (void *block : blocks)
        builder.add([&](sycl::handler &handler) { ext::async_free(handler, block); });
    builder.finalize(use);

    for (const auto &copy : copies)
        if (copy != std::vector<char>(copy.size(), 'z'))
            return 2;
    std::puts("ok");
    return 0;
} catch (const std::exception &error) {
    std::printf("failed: %s\n", error.what());
    return 1;
}

int main(int argc, char **argv)
{
    return argc > 1 ? graph_main(argc, argv) : 2;
}
